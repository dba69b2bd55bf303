list(APPEND sources src/dynamics/contacts/contact_store.cpp src/dynamics/contacts/pressing_pairs.cpp src/dynamics/contacts/supports.cpp)
list(APPEND kernels src/dynamics/contacts/degrees.cpp)
