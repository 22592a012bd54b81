#include "download/transfer.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <memory>

#include "io/text/tab_rows.hpp"

namespace permsea::download {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 30;
constexpr long silent_seconds = 60;

std::size_t keep(const char* bytes, std::size_t /*one*/, std::size_t count, void* kept) {
  std::string& all = *static_cast<std::string*>(kept);
  if (all.size() + count > most_bytes) return 0;
  all.append(bytes, count);
  return count;
}

int is_cancelled(void* flag, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*to_send*/,
                 curl_off_t /*sent*/) {
  return *static_cast<const std::atomic<bool>*>(flag) ? 1 : 0;
}

}  // namespace

std::string Server::get(const std::string& url) const {
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  std::string body;
  std::array<char, CURL_ERROR_SIZE> cause = {};
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "permsea/" PERMSEA_VERSION);
  curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR,
                   mirror_.starts_with("http:") ? "http,https" : "https");
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, silent_seconds);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, silent_seconds);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, keep);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, is_cancelled);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFODATA, cancel_);
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, cancel_ == nullptr ? 1L : 0L);
  if (curl_easy_perform(curl.get()) == CURLE_OK) return body;
  if (cancel_ != nullptr && *cancel_) throw Cancelled();
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  const std::string text = fmt::format("cannot get {}: {}", url, cause.data());
  if (status == 403 || status == 404) throw NotFound(text, "Check `species` and `release`.");
  throw RunError(text, "Try again. Or download on another machine, and copy the cache.");
}

void Server::read(const std::string& address,
                  const std::function<void(std::span<const std::string_view>)>& take) const {
  const std::string url = (mirror_.empty() ? "https:/" : mirror_) + "/" + address;
  const std::string body = get(url);
  if (const std::size_t start = body.find_first_not_of(" \r\n");
      start == body.npos || body[start] == '<')
    throw RunError(url + " gave a web page or nothing, and not the file",
                   "The network may want you to sign in.");
  io::ByteStream bytes(url, body);
  io::for_each_row(bytes, take);
}

}  // namespace permsea::download
