// The one way in which the library, the programs and MPI ranks replace a file: write a partial file beside it, and
// rename that. A symbolic link is followed and kept, and so is the file's mode. The functions are exported for the
// programs' sake, and are no part of the API. They throw `std::system_error`, naming the path as it was given.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>

#include "scree/export.hpp"

namespace scree::files {

/// Where links lead, even if no file is there yet. It stops at the name of an open descriptor, such as /dev/fd/3.
SCREE_API std::filesystem::path target_of(const std::filesystem::path& path);
/// The descriptor that a path such as /dev/fd/3 or /dev/stdout stands for, open or not; otherwise -1.
SCREE_API int descriptor_named(const std::filesystem::path& path);

/// Whether it is a pipe or a device, such as /dev/null, or NUL on Windows.
SCREE_API bool is_device(const std::filesystem::path& path);
/// False for a pipe, a device or a descriptor, which is written with `open_in_place`.
SCREE_API bool is_replaceable(const std::filesystem::path& path);
/// A descriptor is written from where it stands, so a file that the shell appends to keeps what it has.
SCREE_API std::FILE* open_in_place(const std::filesystem::path& path);

/// A hidden name beside the target. Processes that are to write one file together must share `random`.
SCREE_API std::filesystem::path partial_path(const std::filesystem::path& path, std::uint32_t random);
/// Makes the partial file, empty. Throws now if it can be told that `replace` would fail.
SCREE_API void create_partial(const std::filesystem::path& path, const std::filesystem::path& partial);
/// Opens it for writing. On failure it returns null, with the cause in `errno`.
SCREE_API std::FILE* open_partial(const std::filesystem::path& partial);
/// As `fseek` from the start, which stops at 2 GB on Windows. On failure it returns false, with the cause in `errno`.
SCREE_API bool seek(std::FILE* file, std::uint64_t offset);
/// Flushes what has been written to the disk. On failure it returns false, with the cause in `errno`.
SCREE_API bool flush_to_disk(std::FILE* file);
/// Puts the finished file in place. If that fails the file is kept, and the error says where.
SCREE_API void replace(const std::filesystem::path& path, const std::filesystem::path& partial);

}  // namespace scree::files
