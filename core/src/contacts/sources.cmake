list(APPEND sources src/contacts/contact_store.cpp)
