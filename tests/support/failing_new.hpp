// A test program that links failing_new.cpp has these in place of the standard `new` and `delete`.
#pragma once

namespace scree {

/// How many times `new` has been called, on any thread.
long global_allocations();
/// How many of its blocks have not been deleted.
long global_blocks_held();

/// While it lasts, this thread's `new` succeeds `count` times, fails once, and then succeeds again. With a negative
/// count it never fails.
class FailingNew {
 public:
  explicit FailingNew(long count);
  FailingNew(const FailingNew&) = delete;
  FailingNew& operator=(const FailingNew&) = delete;
  ~FailingNew();
};

}  // namespace scree
