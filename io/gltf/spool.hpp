// Scratch space on the disk, for what must be written in another order than it comes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <queue>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "output/output_file.hpp"

namespace scree::tools::gltf {

template <class T>
std::string_view bytes_of(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
std::string_view bytes_of(const T& value) {
  return bytes_of(std::span(&value, 1));
}

/// A temporary file with no name, so that nothing is left of it however the program ends.
class Spool {
 public:
  /// It lies beside `target`, or in the system's temporary folder if that is no file. These calls throw
  /// `std::system_error`, naming the target.
  explicit Spool(std::filesystem::path target);

  void append(std::string_view bytes);
  /// With a comma before it, unless it is the first. Returns its index.
  std::size_t append_item(std::string_view json);
  void read(std::uint64_t offset, std::span<std::byte> bytes);
  void copy_to(OutputFile& file);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::size_t items() const { return items_; }

 private:
  struct Closer {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  std::unique_ptr<std::FILE, Closer> stream_;
  std::uint64_t size_ = 0;
  std::size_t items_ = 0;
};

/// Gives records back by ascending `node`, and for one node as they came. It is a merge sort of blocks on the disk.
template <class Record>
class SortingSpool {
 public:
  explicit SortingSpool(std::filesystem::path target, std::size_t block_size = (std::size_t{2} << 20) / sizeof(Record))
      : spool_(std::move(target)), block_size_(block_size) {}

  void add(const Record& record) {
    block_.push_back(record);
    ++size_;
    if (block_.size() == block_size_) write_block();
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Nothing may be added afterwards.
  template <class Visit>
  void for_each(const Visit& visit) {
    write_block();
    std::vector<Cursor> cursors;
    using Head = std::pair<std::uint64_t, std::size_t>;  // the node that a cursor has come to, and which cursor
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    for (std::uint64_t start = 0; start < size_; start += block_size_) {
      cursors.push_back({.unread = start, .end = std::min<std::uint64_t>(start + block_size_, size_)});
      heads.emplace(cursors.back().peek(spool_)->node, cursors.size() - 1);
    }
    while (!heads.empty()) {
      const auto [node, index] = heads.top();
      heads.pop();
      Cursor& cursor = cursors[index];
      const Record* record = cursor.peek(spool_);
      for (; record != nullptr && record->node == node; record = cursor.peek(spool_)) {
        visit(*record);
        ++cursor.next;
      }
      if (record != nullptr) heads.emplace(record->node, index);
    }
  }

 private:
  struct Cursor {
    std::uint64_t unread = 0;
    std::uint64_t end = 0;
    std::vector<Record> page;
    std::size_t next = 0;

    /// Null at the end of the block.
    const Record* peek(Spool& spool) {
      if (next < page.size()) return &page[next];
      if (unread == end) return nullptr;
      page.resize(std::min<std::uint64_t>(end - unread, 4096 / sizeof(Record)));
      spool.read(unread * sizeof(Record), std::as_writable_bytes(std::span(page)));
      unread += page.size();
      next = 0;
      return page.data();
    }
  };

  void write_block() {
    std::ranges::stable_sort(block_, {}, &Record::node);
    spool_.append(bytes_of(std::span(block_)));
    block_.clear();
  }

  Spool spool_;
  std::size_t block_size_;
  std::vector<Record> block_;
  std::uint64_t size_ = 0;
};

}  // namespace scree::tools::gltf
