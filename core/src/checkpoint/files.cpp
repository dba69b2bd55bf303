// The public calls, which put checkpoints on streams and in files.
#include "checkpoint/files.hpp"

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

fs::path target_of(const fs::path& path) {
  std::error_code missing;
  return fs::exists(path, missing) ? fs::canonical(path) : path;
}

Checkpoint read_stream(std::istream& stream, const std::string& name, const ResumeOptions& options) {
  const auto source = [&](std::span<std::byte> bytes) { return checkpoint::read_some(stream, bytes); };
  std::optional<Checkpoint> loaded;
  checkpoint::read_named(name, [&] { loaded.emplace(checkpoint::read(source, options)); });
  return std::move(*loaded);
}

}  // namespace

namespace checkpoint {

void write_file(const fs::path& path, std::optional<std::uint64_t> offset, const fs::path& known_as,
                FunctionRef<void(Sink)> write) {
  const auto close = [](std::FILE* open) { return std::fclose(open); };
  std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.string().c_str(), offset ? "r+b" : "wb"), close);
  if (file == nullptr || (offset && std::fseek(file.get(), static_cast<long>(*offset), SEEK_SET) != 0))
    fail_to_write(known_as);
  write([&](std::span<const std::byte> bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) fail_to_write(known_as);
  });
  if (std::fflush(file.get()) != 0 || !reaches_disk(file.get()) || close(file.release()) != 0) fail_to_write(known_as);
}

fs::path partial_path(const fs::path& path, std::uint32_t random) {
  return target_of(path).concat(".").concat(std::to_string(random)).concat(".partial");
}

void replace_file(const fs::path& path, const fs::path& partial) {
  std::error_code cause;
  if (const fs::file_status old = fs::status(path, cause); fs::exists(old))
    fs::permissions(partial, old.permissions(), cause);
  fs::rename(partial, target_of(path), cause);
  if (cause) fail_to_write(path, cause);
}

std::size_t read_some(std::istream& stream, std::span<std::byte> bytes) {
  stream.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  if (stream.bad()) throw Refusal("cannot be read");
  return static_cast<std::size_t>(stream.gcount());
}

void read_named(const std::string& name, FunctionRef<void()> read) try { read(); } catch (const Refusal& refusal) {
  check::fail(name, refusal.what());
} catch (const Error& error) {
  const std::string_view message = error.what();
  if (message.starts_with("threads") || message.starts_with("isa")) throw;  // not the file's fault
  check::fail(name, message);
}

}  // namespace checkpoint

void save_checkpoint(const fs::path& path, const World& world, const CheckpointExtras& extras) {
  if (path.empty()) check::fail("path", "must not be empty");
  const auto write = [&](checkpoint::Sink sink) { checkpoint::write(sink, world, extras); };
  std::error_code cause;
  const fs::file_status old = fs::status(path, cause);
  // A pipe or a device cannot be replaced.
  if (fs::exists(old) && !fs::is_regular_file(old)) return checkpoint::write_file(path, std::nullopt, path, write);

  const fs::path partial = checkpoint::partial_path(path, std::random_device()());
  try {
    checkpoint::write_file(partial, std::nullopt, path, write);
    checkpoint::replace_file(path, partial);
  } catch (...) {
    fs::remove(partial, cause);
    throw;
  }
}

Checkpoint load_checkpoint(const fs::path& path, const ResumeOptions& options) {
  std::ifstream file(path, std::ios::binary);
  if (!file) check::fail(path.string(), "cannot be opened: " + std::generic_category().message(errno));
  return read_stream(file, path.string(), options);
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
  return read_stream(stream, "checkpoint", options);
}

}  // namespace scree
