list(APPEND sources src/api/stepping/fixed_stepper.cpp src/api/stepping/many_worlds.cpp src/api/stepping/trial_steps.cpp)
