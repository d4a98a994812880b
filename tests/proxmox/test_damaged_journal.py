"""The daemon recovers without a restart once its advice about a damaged journal is followed."""

import shutil
import unittest

from cluster_state import Guest
from daemon_case import AUTO, DaemonCase, eventually


class DamagedJournal(DaemonCase):
    def assert_recovers_after(self, remedy):
        state = self.given("ab", "a")
        journal = self.folder / "state/journal.sqlite"
        daemon = self.launch(*AUTO, "--state-dir", "state")
        daemon.await_role("acting")
        shutil.copy(journal, self.folder / "backup")
        with journal.open("r+b") as file:
            file.write(b"x" * journal.stat().st_size)
        eventually(lambda: "move it aside" in daemon.state()["error"], "the advice")

        remedy(journal)
        daemon.await_rounds(2)
        self.assertEqual(daemon.state()["error"], "")
        state.add(Guest(101, "a"))
        eventually(lambda: '"done"' in daemon.get("/api/v1/history")[1], "a move")
        history = self.as_json("history", "--state-dir", "state")["actions"]
        self.assertEqual([(entry["kind"], entry["outcome"]) for entry in history], [("move", "done")])

    def test_it_acts_again_once_the_file_is_moved_aside_and_leaves_that_alone(self):
        self.assert_recovers_after(lambda journal: journal.rename(self.folder / "aside"))
        self.assertEqual(set((self.folder / "aside").read_text()), {"x"})

    def test_it_acts_again_once_the_file_is_deleted(self):
        self.assert_recovers_after(lambda journal: journal.unlink())

    def test_it_acts_again_once_the_file_is_restored_in_place(self):
        self.assert_recovers_after(lambda journal: shutil.copy(self.folder / "backup", journal))


if __name__ == "__main__":
    unittest.main()
