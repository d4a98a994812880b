#include "platforms/kubernetes/api/kubeconfig.h"

#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "io/base64.h"
#include "io/documents.h"
#include "io/os/files.h"
#include "platforms/kubernetes/decode/chatter.h"

namespace evenkeel::kubernetes {
namespace {

namespace fs = std::filesystem;
using io::Json;

constexpr std::string_view kRemedy = "Correct the kubeconfig; kubectl config view shows how it reads.";

/// One parsed kubeconfig. Entries are decoded only when chosen, so a fault in another does no harm.
class File {
 public:
  explicit File(std::string path) : path_(std::move(path)) {
    io::ByteSource source = io::ByteSource::open(path_);
    io::read_pieces(source, chatter(), [&](const io::Piece& piece) {
      io::at_place(path_, piece.line, kRemedy, [&] {
        if (piece.role != io::Piece::Role::kDocument) throw InputError("this is a list, not a kubeconfig");
        if (root_.present()) return;
        root_ = parser_.parse(piece.text);
        line_ = piece.line;
      });
    });
  }

  [[nodiscard]] Json root() const { return root_; }
  [[nodiscard]] std::string resolved(Json path) const {
    return path.text().empty() ? "" : (fs::absolute(path_).parent_path() / path.text()).string();
  }

  /// The `-data` field if there is one, else the content of the file that `key` names.
  [[nodiscard]] std::string pem(Json entry, const std::string& key) const {
    const Json data = entry[key + "-data"];
    if (data.text().empty()) return entry[key].text().empty() ? "" : io::read_file(resolved(entry[key]));
    const auto decoded = io::from_base64(data.text());
    if (!decoded) data.fail("must be base64");
    return *decoded;
  }

  template <typename Read>
  [[nodiscard]] auto reading(Read read) const {
    try {
      return read();
    } catch (const io::JsonError& error) {
      throw InputError(fmt::format("{}:{}: {}. {}", path_, line_ + error.lines_down, error.what(), kRemedy));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}. {}", path_, error.what(), kRemedy));
    }
  }

 private:
  std::string path_;
  io::JsonParser parser_;
  Json root_;
  std::size_t line_ = 1;
};

using Files = std::vector<std::unique_ptr<File>>;

/// Decodes the entry of the first file that defines `name`. Files never merge within an entry.
template <typename Decode>
auto decode_entry(const Files& files, const std::string& kind, const std::string& name, Decode decode) {
  std::vector<std::string> others;
  for (const auto& file : files) {
    auto found = file->reading([&]() -> std::optional<decltype(decode(*file, Json{}))> {
      for (const Json entry : file->root()[kind + "s"].elements()) {
        if (entry["name"].text() == name) return decode(*file, entry[kind]);
        others.push_back(entry["name"].string());
      }
      return std::nullopt;
    });
    if (found) return std::move(*found);
  }
  throw InputError(
      fmt::format("the kubeconfig has no {} \"{}\". It has {}.", kind, name, some_of(others, 8)));
}

io::Connection decode_cluster(const File& file, Json cluster) {
  io::Connection connection{.url = cluster["server"].string(),
                            .authority = file.pem(cluster, "certificate-authority"),
                            .server_name = cluster["tls-server-name"].string(),
                            .insecure = cluster["insecure-skip-tls-verify"].flag(),
                            .proxy = cluster["proxy-url"].string()};
  if (connection.url.empty()) cluster.fail("\"server\" is missing");
  if (connection.insecure && !connection.authority.empty()) {
    cluster.fail("insecure-skip-tls-verify cannot go with a certificate authority");
  }
  if (connection.url.find("://") == std::string::npos) connection.url.insert(0, "https://");
  return connection;
}

Plugin decode_plugin(const File& file, Json exec) {
  const Json command = exec.required("command");
  Plugin plugin{.api_version = exec.required("apiVersion").string(),
                .install_hint = exec["installHint"].string(),
                .wants_cluster = exec["provideClusterInfo"].flag()};
  auto& words = plugin.program.words;
  words.push_back(command.text().find('/') == std::string_view::npos ? command.string()
                                                                     : file.resolved(command));
  for (const Json argument : exec["args"].elements()) words.push_back(argument.string());
  for (const Json variable : exec["env"].elements()) {
    plugin.program.environment[variable.required("name").string()] = variable["value"].text();
  }
  if (exec["interactiveMode"].text() == "Never") plugin.input = Plugin::Input::kNever;
  if (exec["interactiveMode"].text() == "Always") plugin.input = Plugin::Input::kAlways;
  return plugin;
}

User decode_user(const File& file, Json json) {
  if (json["auth-provider"].present()) json["auth-provider"].fail("is not supported; use an exec plugin");
  User user{.token = json["token"].string(),
            .token_file = file.resolved(json["tokenFile"]),
            .certificate = file.pem(json, "client-certificate"),
            .key = file.pem(json, "client-key")};
  if (user.certificate.empty() != user.key.empty()) json.fail("a client certificate and its key go together");
  if (!json["username"].text().empty())
    user.basic = json["username"].string() + ":" + json["password"].string();
  if (json["exec"].present()) user.plugin = decode_plugin(file, json["exec"]);

  const auto impersonate = [&](const std::string& header, Json value) {
    if (value.text().find_first_of("\r\n") != std::string_view::npos) value.fail("must be one line");
    if (!value.text().empty())
      user.impersonation.push_back(fmt::format("Impersonate-{}: {}", header, value.text()));
  };
  impersonate("User", json["as"]);
  impersonate("Uid", json["as-uid"]);
  for (const Json group : json["as-groups"].elements()) impersonate("Group", group);
  for (const Json extra : json["as-user-extra"].members()) {
    for (const Json value : extra.elements()) impersonate("Extra-" + io::url_encoded(extra.key()), value);
  }
  return user;
}

Files load_files(const LoadingRules& where) {
  Files files;
  if (!where.explicit_file.empty()) {
    files.push_back(std::make_unique<File>(where.explicit_file));
    return files;
  }
  std::istringstream paths(where.search_path);
  for (std::string path; std::getline(paths, path, ':');) {
    std::error_code ignored;
    const bool blank = fs::is_regular_file(path, ignored) ? fs::is_empty(path, ignored) : path == "/dev/null";
    if (fs::exists(path, ignored) && !blank) files.push_back(std::make_unique<File>(path));
  }
  return files;
}

Access from_inside(const LoadingRules& where) {
  const bool ipv6 = where.service_host.find(':') != std::string::npos;
  const std::string host = ipv6 ? "[" + where.service_host + "]" : where.service_host;
  return {.name = "this cluster",
          .connection = {.url = fmt::format("https://{}:{}", host, where.service_port),
                         .authority = io::read_file(where.account_folder + "/ca.crt")},
          .user = {.token_file = where.account_folder + "/token"}};
}

}  // namespace

std::optional<Access> find_access(const LoadingRules& where) {
  const Files files = load_files(where);
  if (files.empty() && where.context.empty()) {
    if (where.service_host.empty() || where.service_port.empty()) return std::nullopt;
    return from_inside(where);
  }
  Access access{.name = where.context};
  for (const auto& file : files) {
    if (access.name.empty())
      access.name = file->reading([&] { return file->root()["current-context"].string(); });
  }
  if (access.name.empty())
    throw InputError("the kubeconfig has no current context. Name one with --context.");
  const auto [cluster, user] =
      decode_entry(files, "context", access.name, [](const File& /*file*/, Json context) {
        return std::pair(context["cluster"].string(), context["user"].string());
      });
  access.connection = decode_entry(files, "cluster", cluster, decode_cluster);
  // As in kubectl, credentials never travel in the clear.
  if (!user.empty() && access.connection.url.starts_with("https://")) {
    access.user = decode_entry(files, "user", user, decode_user);
  }
  return access;
}

}  // namespace evenkeel::kubernetes
