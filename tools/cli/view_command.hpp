// `scree view`, which is a program of its own so that this one needs no graphics library.
#pragma once

namespace scree::tools {

/// If the command is `view`, replaces this process by the scree-view that lies beside it, or throws
/// `std::runtime_error` to say why it cannot. Otherwise it does nothing.
void hand_over_if_view(int count, char** arguments);

}  // namespace scree::tools
