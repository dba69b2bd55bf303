list(APPEND sources src/dynamics/contacts/contact_store.cpp)
list(APPEND sources src/dynamics/contacts/pressing_pairs.cpp)
