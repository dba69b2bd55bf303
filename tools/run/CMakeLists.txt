scree_add_tool_library(scree_run
  SOURCES
    event_files.cpp
    open_scene.cpp
    output_kinds.cpp
    outputs.cpp
    progress_bar.cpp
    report.cpp
    run.cpp
    state_file.cpp
    step_times.cpp
    trace_file.cpp
  LIBRARIES scree_scene)
