scree_add_tool_library(scree_run
  SOURCES
    choose_reports.cpp
    csv_output.cpp
    diff.cpp
    event_files.cpp
    level_counts.cpp
    log_file.cpp
    measures.cpp
    messages.cpp
    open_scene.cpp
    output_kinds.cpp
    outputs.cpp periodic_output.cpp
    processes.cpp
    progress_bar.cpp
    report.cpp
    run.cpp
    saver.cpp
    snapshot_file.cpp
    state_file.cpp
    state_source.cpp
    step_times.cpp
    table_file.cpp
    trace_file.cpp
    vtk_frames.cpp
    vtk_series.cpp
  LIBRARIES scree_gltf scree_scene)
# For the declarations and the codec of schema/, which are only headers.
target_include_directories(scree_run PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
