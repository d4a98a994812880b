BEGIN TRANSACTION;
CREATE TABLE notes (
    identity TEXT NOT NULL, topic TEXT NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (identity, topic, subject));
INSERT INTO "notes" VALUES('proxmox/lab','closed','c','spare');
INSERT INTO "notes" VALUES('proxmox/lab','power','c','off 1798225420 0 0 0 0 0 16000 68719476736 up');
INSERT INTO "notes" VALUES('proxmox/lab','closed','a','maintenance');
INSERT INTO "notes" VALUES('proxmox/lab','pause','pause','Paused at 2026-12-25T19:03:40Z from a.');
CREATE TABLE power (
    id INTEGER PRIMARY KEY, cluster TEXT NOT NULL, pool TEXT NOT NULL, node TEXT NOT NULL, time INTEGER NOT NULL,
    state TEXT NOT NULL, milliwatts INTEGER NOT NULL, measured INTEGER NOT NULL);
INSERT INTO "power" VALUES(1,'lab','p','c',1798225417,'stopping',90000,0);
INSERT INTO "power" VALUES(2,'lab','p','c',1798225420,'off',0,0);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL, cluster TEXT NOT NULL, begun INTEGER NOT NULL);
INSERT INTO "runs" VALUES(1,'proxmox/lab','lab',1798225417);
INSERT INTO "runs" VALUES(2,'proxmox/lab','lab',1798225420);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, wave INTEGER NOT NULL, kind TEXT NOT NULL,
    workload TEXT NOT NULL, source TEXT NOT NULL, node TEXT NOT NULL, reason TEXT NOT NULL,
    outcome TEXT NOT NULL, note TEXT NOT NULL DEFAULT '', handle TEXT NOT NULL DEFAULT '',
    begun INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0, spare INTEGER NOT NULL, count INTEGER NOT NULL);
INSERT INTO "steps" VALUES(1,1,1,'close','','','c','is idle','done','','',1798225417,1798225417,1,0);
INSERT INTO "steps" VALUES(2,1,2,'power-off','','','c','is empty','done','','',1798225417,1798225420,0,0);
INSERT INTO "steps" VALUES(3,2,1,'close','','','a','asked for with --drain','done','','',1798225420,1798225420,0,0);
INSERT INTO "steps" VALUES(4,2,2,'move','qemu/100','a','d','drains a','done','','running UPID:a:00000001:00000001:6B2EBE0C:qmigrate:100:a@pve!t: UPID:a:00000001:00000001:6B2EBE0C:qmigrate:100:a@pve!t:',1798225420,1798225421,0,0);
INSERT INTO "steps" VALUES(5,2,2,'move','qemu/101','a','e','drains a','done','','running UPID:a:00000002:00000001:6B2EBE0C:qmigrate:101:a@pve!t: UPID:a:00000002:00000001:6B2EBE0C:qmigrate:101:a@pve!t:',1798225420,1798225421,0,0);
CREATE INDEX runs_by_time ON runs (begun);
CREATE INDEX steps_by_run ON steps (run);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
COMMIT;
PRAGMA user_version = 1;
