// SCREE_API marks what a shared library exports. This header is C as well as C++.
#pragma once

#if defined(_WIN32) && defined(SCREE_SHARED) && defined(SCREE_BUILDING)
#define SCREE_API __declspec(dllexport)
#elif defined(_WIN32) && defined(SCREE_SHARED)
#define SCREE_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32) && (defined(SCREE_SHARED) || defined(SCREE_BUILDING))
#define SCREE_API __attribute__((visibility("default")))
#else
#define SCREE_API
#endif
