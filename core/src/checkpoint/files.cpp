// The public calls, which put checkpoints on streams and in files.
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "checkpoint/sections.hpp"

#if defined(_WIN32)
#include <io.h>
#elif __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace scree {
namespace {

namespace fs = std::filesystem;

/// Standard C++ cannot ask for data to reach the disk. Where no system call is known, only a power cut can tell.
bool reaches_disk([[maybe_unused]] std::FILE* file) {
#if defined(_WIN32)
  return _commit(_fileno(file)) == 0;
#elif __has_include(<unistd.h>)
  return fsync(fileno(file)) == 0 || errno == EINVAL;
#else
  return true;
#endif
}

[[noreturn]] void fail_to_write(const fs::path& path, std::error_code cause = {errno, std::generic_category()}) {
  throw std::system_error(cause, path.string() + ": cannot be written");
}

void write_file(const fs::path& path, const fs::path& known_as, const World& world, const CheckpointExtras& extras) {
  const auto close = [](std::FILE* open) { return std::fclose(open); };
  std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.string().c_str(), "wb"), close);
  if (file == nullptr) fail_to_write(known_as);
  const auto sink = [&](std::span<const std::byte> bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) fail_to_write(known_as);
  };
  checkpoint::write(sink, world, extras);
  if (std::fflush(file.get()) != 0 || !reaches_disk(file.get()) || close(file.release()) != 0) fail_to_write(known_as);
}

Checkpoint read_named(std::istream& stream, const std::string& name, const ResumeOptions& options) {
  const auto source = [&](std::span<std::byte> bytes) {
    stream.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    if (stream.bad()) throw checkpoint::Refusal("cannot be read");
    return static_cast<std::size_t>(stream.gcount());
  };
  try {
    return checkpoint::read(source, options);
  } catch (const checkpoint::Refusal& refusal) {
    check::fail(name, refusal.what());
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (message.starts_with("threads") || message.starts_with("isa")) throw;  // not the file's fault
    check::fail(name, message);
  }
}

}  // namespace

void save_checkpoint(const fs::path& path, const World& world, const CheckpointExtras& extras) {
  if (path.empty()) check::fail("path", "must not be empty");
  std::error_code cause;
  const fs::file_status old = fs::status(path, cause);
  // A pipe or a device cannot be replaced.
  if (fs::exists(old) && !fs::is_regular_file(old)) return write_file(path, path, world, extras);

  const fs::path target = fs::exists(old) ? fs::canonical(path) : path;
  const fs::path partial = fs::path(target) += "." + std::to_string(std::random_device()()) + ".partial";
  try {
    write_file(partial, path, world, extras);
    if (fs::exists(old)) fs::permissions(partial, old.permissions(), cause);
    fs::rename(partial, target, cause);
    if (cause) fail_to_write(path, cause);
  } catch (...) {
    fs::remove(partial, cause);
    throw;
  }
}

Checkpoint load_checkpoint(const fs::path& path, const ResumeOptions& options) {
  std::ifstream file(path, std::ios::binary);
  if (!file) check::fail(path.string(), "cannot be opened: " + std::generic_category().message(errno));
  return read_named(file, path.string(), options);
}

void write_checkpoint(std::ostream& stream, const World& world, const CheckpointExtras& extras) {
  const auto check_stream = [&] {
    if (!stream) fail_to_write("checkpoint", std::make_error_code(std::errc::io_error));
  };
  const auto sink = [&](std::span<const std::byte> bytes) {
    stream.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    check_stream();
  };
  checkpoint::write(sink, world, extras);
  stream.flush();
  check_stream();
}

Checkpoint read_checkpoint(std::istream& stream, const ResumeOptions& options) {
  return read_named(stream, "checkpoint", options);
}

}  // namespace scree
