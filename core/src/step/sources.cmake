list(APPEND sources src/step/forced_sleep.cpp src/step/kinematic_targets.cpp)
list(APPEND sources src/step/body_editor.cpp src/step/refined_bodies.cpp src/step/set_aside.cpp src/step/simulation.cpp src/step/waking.cpp)
list(APPEND kernels src/step/levels.cpp src/step/step.cpp)
list(APPEND sources src/step/trajectory_path.cpp src/step/trajectories.cpp)
