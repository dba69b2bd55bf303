list(APPEND sources src/dynamics/contacts/contact_store.cpp)
