# SPDX-License-Identifier: GPL-2.0-only

foreach(
  example
  fdd-mimo-bench
  fdd-mimo-calibrate
  fdd-mimo-check-dimensions
  fdd-mimo-csi-compare
  fdd-mimo-custom-feedback
  fdd-mimo-distributed
  fdd-mimo-export-channels
  fdd-mimo-feedback-cost
  fdd-mimo-handover
  fdd-mimo-jsdm-cell
  fdd-mimo-jsdm-rate
  fdd-mimo-kernels
  fdd-mimo-minimal
  fdd-mimo-multi-cell
  fdd-mimo-relay-cell
  fdd-mimo-relay-drive
  fdd-mimo-relay-link
  fdd-mimo-relay-ser
  fdd-mimo-system-level
  fdd-mimo-train-dimensions
  fdd-mimo-train-feedback
  fdd-mimo-tutorial
)
  build_lib_example(
    NAME ${example}
    IGNORE_PCH
    SOURCE_FILES ${example}.cc
    LIBRARIES_TO_LINK ${libapplications} ${libinternet} ${libmobility}
  )
endforeach()

if("flow-monitor" IN_LIST libs_to_build)
  foreach(example fdd-mimo-cell-network fdd-mimo-relay-network)
    build_lib_example(
      NAME ${example}
      IGNORE_PCH
      SOURCE_FILES ${example}.cc
      LIBRARIES_TO_LINK ${libapplications} ${libflow-monitor} ${libinternet} ${libmobility}
    )
  endforeach()
endif()

if(ENABLE_MPI AND "mpi" IN_LIST libs_to_build AND TARGET fdd-mimo-distributed)
  target_link_libraries(fdd-mimo-distributed mpi MPI::MPI_CXX)
  target_compile_definitions(fdd-mimo-distributed PRIVATE FDD_MIMO_HAS_MPI)
endif()
