list(APPEND sources src/stepping/fixed_stepper.cpp src/stepping/trial_steps.cpp)
