#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "output/spool.hpp"

namespace scree::tools::gltf {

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
