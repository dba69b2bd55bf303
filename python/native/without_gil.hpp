// Letting go of the GIL, and what that means for a process that forks.
#pragma once

#include <functional>

namespace scree::python {

/// The caller holds the GIL. Throws `Error` in a child that was forked in the middle of such work.
void without_gil(const std::function<void()>& work);

/// From now on a fork waits for that work to end, so that the child gets whole worlds and free locks.
void guard_forks();

}  // namespace scree::python
