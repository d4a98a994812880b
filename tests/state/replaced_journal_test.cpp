#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "base/error.h"
#include "io/os/files.h"
#include "model/names.h"
#include "state/journal.h"
#include "state/state_store.h"

namespace evenkeel::state {
namespace {

class ReplacedJournal : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// Each entry in the folder's present file, as "cluster node outcome".
  [[nodiscard]] std::vector<std::string> stored() const {
    std::vector<std::string> lines;
    for (const Entry& entry : Journal(folder).latest(10))
      lines.push_back(entry.cluster + " " + entry.step.node + " " + std::string(name_of(entry.outcome)));
    return lines;
  }

  std::string folder = ::testing::TempDir() + "evenkeel-journal-" + std::to_string(getpid());
  std::string file = folder + "/journal.sqlite";
};

TEST_F(ReplacedJournal, ARunGoesOnInTheNewFileAndTouchesNeitherTheOldOneNorAnothersEntries) {
  Journal journal(folder);
  journal.begin_run("id", "ours", 1);
  Entry first = journal.intend({.node = "a"}, 1);
  std::filesystem::rename(file, file + ".old");
  const std::string old_content = io::read_file(file + ".old");
  Journal other(folder);
  other.begin_run("other id", "theirs", 1);
  EXPECT_EQ(other.intend({.node = "a"}, 1).id, first.id);

  Entry second = journal.intend({.node = "b"}, 2);
  journal.update(first);
  EXPECT_EQ(journal.unfinished("id").size(), 2);
  first.outcome = Outcome::kDone;
  second.outcome = Outcome::kFailed;
  journal.update(first);
  journal.update(second);
  const std::string untouched = "theirs a " + std::string(name_of(Outcome::kUnderWay));
  EXPECT_THAT(stored(), ::testing::ElementsAre(untouched, "ours b failed", "ours a done"));
  EXPECT_EQ(io::read_file(file + ".old"), old_content);
}

TEST_F(ReplacedJournal, AnAdoptedEntryEndsInTheNewFileAfterTheFolderIsDeleted) {
  Journal killed(folder);
  killed.begin_run("id", "ours", 1);
  static_cast<void>(killed.intend({.node = "a"}, 1));
  Journal journal(folder);
  Entry entry = journal.unfinished("id").at(0);
  std::filesystem::remove_all(folder);
  entry.outcome = Outcome::kDone;
  journal.update(entry);
  EXPECT_THAT(stored(), ::testing::ElementsAre("ours a done"));
}

TEST_F(ReplacedJournal, AFileThatIsEmptiedInPlaceFailsOnce) {
  Journal journal(folder);
  journal.set_note("id", "topic", "subject", "text");
  std::ofstream(file).close();
  EXPECT_THROW(static_cast<void>(journal.notes("id", "topic")), InputError);
  EXPECT_TRUE(journal.notes("id", "topic").empty());
}

TEST_F(ReplacedJournal, TheStoreFollowsTheFileAndReadingMakesNone) {
  JournalStore store(folder, [] { return "id"; });
  store.post("topic", {{"a", "old"}});
  std::filesystem::rename(file, file + ".old");
  EXPECT_TRUE(store.read("topic").empty());
  EXPECT_FALSE(Journal::exists_in(folder));
  store.post("topic", {{"a", "new"}});
  std::filesystem::rename(file + ".old", file);
  EXPECT_EQ(store.read_one("topic", "a"), "old");
}

}  // namespace
}  // namespace evenkeel::state
