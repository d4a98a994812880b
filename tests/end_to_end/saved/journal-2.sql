BEGIN TRANSACTION;
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY, cluster TEXT NOT NULL, plan TEXT NOT NULL, verdict TEXT NOT NULL, who TEXT NOT NULL,
    time INTEGER NOT NULL, note TEXT NOT NULL);
INSERT INTO "decisions" VALUES(1,'lab','cd64c987bd8f50a3','approved','on call from 127.0.0.1',1798680114,'1 action, started');
CREATE TABLE notes (
    identity TEXT NOT NULL, topic TEXT NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (identity, topic, subject));
INSERT INTO "notes" VALUES('proxmox/lab','moves','qemu/101','0 0 1798680114 other a');
INSERT INTO "notes" VALUES('proxmox/lab','approval','balances','yes');
INSERT INTO "notes" VALUES('proxmox/lab','approval','cluster','lab');
INSERT INTO "notes" VALUES('proxmox/lab','approval','headline','Plan for lab: 1 move in 1 wave; spread in points: cpu 2.5 → 0, memory 25 → 0');
INSERT INTO "notes" VALUES('proxmox/lab','approval','id','01bbd8451a3a6ef4');
INSERT INTO "notes" VALUES('proxmox/lab','approval','plan','{"format":"evenkeel.plan/1","summary":{"cut_short":false},"actions":[{"wave":1,"kind":"move","workload":"qemu/200","from":"a","to":"b","reason":"evens out memory: 38% against 13%"}],"findings":[]}');
INSERT INTO "notes" VALUES('proxmox/lab','approval','since','1798680115');
CREATE TABLE power (
    id INTEGER PRIMARY KEY, cluster TEXT NOT NULL, pool TEXT NOT NULL, node TEXT NOT NULL, time INTEGER NOT NULL,
    state TEXT NOT NULL, milliwatts INTEGER NOT NULL, measured INTEGER NOT NULL);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL, cluster TEXT NOT NULL, begun INTEGER NOT NULL);
INSERT INTO "runs" VALUES(1,'proxmox/lab','lab',1798680114);
CREATE TABLE samples (
    identity TEXT NOT NULL, step INTEGER NOT NULL, time INTEGER NOT NULL, series TEXT NOT NULL,
    millionths INTEGER NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (identity, step, time, series)) WITHOUT ROWID;
INSERT INTO "samples" VALUES('proxmox/lab',300,1798680000,'kwh_saved',0,6);
INSERT INTO "samples" VALUES('proxmox/lab',300,1798680000,'load
cpu
',11250000,6);
INSERT INTO "samples" VALUES('proxmox/lab',300,1798680000,'load
memory
',112500000,6);
INSERT INTO "samples" VALUES('proxmox/lab',300,1798680000,'moves',1000000,6);
INSERT INTO "samples" VALUES('proxmox/lab',300,1798680000,'nodes_off',0,6);
INSERT INTO "samples" VALUES('proxmox/lab',300,1798680000,'nodes_on',12000000,6);
INSERT INTO "samples" VALUES('proxmox/lab',300,1798680000,'spread
cpu
',12500000,6);
INSERT INTO "samples" VALUES('proxmox/lab',300,1798680000,'spread
memory
',125000000,6);
INSERT INTO "samples" VALUES('proxmox/lab',300,1798680000,'waiting',0,6);
INSERT INTO "samples" VALUES('proxmox/lab',3600,1798678800,'kwh_saved',0,6);
INSERT INTO "samples" VALUES('proxmox/lab',3600,1798678800,'load
cpu
',11250000,6);
INSERT INTO "samples" VALUES('proxmox/lab',3600,1798678800,'load
memory
',112500000,6);
INSERT INTO "samples" VALUES('proxmox/lab',3600,1798678800,'moves',1000000,6);
INSERT INTO "samples" VALUES('proxmox/lab',3600,1798678800,'nodes_off',0,6);
INSERT INTO "samples" VALUES('proxmox/lab',3600,1798678800,'nodes_on',12000000,6);
INSERT INTO "samples" VALUES('proxmox/lab',3600,1798678800,'spread
cpu
',12500000,6);
INSERT INTO "samples" VALUES('proxmox/lab',3600,1798678800,'spread
memory
',125000000,6);
INSERT INTO "samples" VALUES('proxmox/lab',3600,1798678800,'waiting',0,6);
INSERT INTO "samples" VALUES('proxmox/lab',14400,1798675200,'kwh_saved',0,6);
INSERT INTO "samples" VALUES('proxmox/lab',14400,1798675200,'load
cpu
',11250000,6);
INSERT INTO "samples" VALUES('proxmox/lab',14400,1798675200,'load
memory
',112500000,6);
INSERT INTO "samples" VALUES('proxmox/lab',14400,1798675200,'moves',1000000,6);
INSERT INTO "samples" VALUES('proxmox/lab',14400,1798675200,'nodes_off',0,6);
INSERT INTO "samples" VALUES('proxmox/lab',14400,1798675200,'nodes_on',12000000,6);
INSERT INTO "samples" VALUES('proxmox/lab',14400,1798675200,'spread
cpu
',12500000,6);
INSERT INTO "samples" VALUES('proxmox/lab',14400,1798675200,'spread
memory
',125000000,6);
INSERT INTO "samples" VALUES('proxmox/lab',14400,1798675200,'waiting',0,6);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, wave INTEGER NOT NULL, kind TEXT NOT NULL,
    workload TEXT NOT NULL, source TEXT NOT NULL, node TEXT NOT NULL, reason TEXT NOT NULL,
    outcome TEXT NOT NULL, note TEXT NOT NULL DEFAULT '', handle TEXT NOT NULL DEFAULT '',
    begun INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0, spare INTEGER NOT NULL, count INTEGER NOT NULL);
INSERT INTO "steps" VALUES(1,1,1,'move','qemu/101','a','b','evens out memory: 25% against 0%','done','','running UPID:a:00000001:00000001:6B35AE32:qmigrate:101:a@pve!t: UPID:a:00000001:00000001:6B35AE32:qmigrate:101:a@pve!t:',1798680114,1798680114,0,0);
CREATE INDEX runs_by_time ON runs (begun);
CREATE INDEX steps_by_run ON steps (run);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
COMMIT;
PRAGMA user_version = 2;
