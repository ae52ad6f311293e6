# SPDX-License-Identifier: GPL-2.0-only

cmake_minimum_required(VERSION 4.4)

if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
)
  message(FATAL_ERROR "fdd-mimo needs GCC 16 or Clang 22, or later, but ${CMAKE_CXX_COMPILER} is "
                      "version ${CMAKE_CXX_COMPILER_VERSION}"
  )
endif()

# The installed headers keep to C++20, in which ns-3 before 3.46 compiles its users' programs.
if(CMAKE_CXX_STANDARD LESS 23)
  set(CMAKE_CXX_STANDARD 23)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(NS3_VER MATCHES "^3\\.([0-9]+)" AND CMAKE_MATCH_1 LESS 43)
  message(FATAL_ERROR "fdd-mimo needs ns-3.43 or later, but this is ns-${NS3_VER}")
endif()

find_path(FDD_MIMO_EIGEN_DIR Eigen/Core PATH_SUFFIXES eigen3 HINTS ${EIGEN3_INCLUDE_DIR})
find_path(FDD_MIMO_BOOST_DIR boost/math/quadrature/gauss.hpp)
find_path(FDD_MIMO_JSON_DIR nlohmann/json.hpp)
if(NOT FDD_MIMO_EIGEN_DIR OR NOT FDD_MIMO_BOOST_DIR OR NOT FDD_MIMO_JSON_DIR)
  message(FATAL_ERROR "fdd-mimo needs the headers of Eigen 3.4 or later, Boost and nlohmann/json "
                      "(Debian: libeigen3-dev libboost-dev nlohmann-json3-dev)"
  )
endif()

# These hold for the library, its tests and its examples, and for nothing else in the tree.
# No instruction-set flag belongs here: Eigen's alignment must be the same in all of ns-3.
include_directories(SYSTEM ${FDD_MIMO_EIGEN_DIR} ${FDD_MIMO_BOOST_DIR} ${FDD_MIMO_JSON_DIR})
if(NOT MSVC AND NOT build_profile STREQUAL "debug")
  add_compile_options(-O3)
elseif(NOT MSVC)
  # Unoptimised, Eigen is too slow to test. Asserts, logging and symbols stay on.
  add_compile_options(-O1)
endif()
# No result needs errno, or the rescue of a complex product from NaN.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules> $<$<NOT:$<BOOL:${MSVC}>>:-fno-math-errno>)
# By default, compilers copy Eigen's 512-bit arrays in halves, and the next load of each then stalls.
if(NOT MSVC AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-mprefer-vector-width=512)
endif()
# With AVX-512, GCC 16 reports loads in branches of Eigen's reductions that are never taken.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
option(FDD_MIMO_WERROR "Treat compiler warnings in fdd-mimo as errors" OFF)
if(FDD_MIMO_WERROR)
  add_compile_options(-Wall -Werror)
endif()

set(FDD_MIMO_SANITIZE "" CACHE STRING "Sanitizers for fdd-mimo alone, such as address,undefined")
if(FDD_MIMO_SANITIZE)
  add_compile_options(
    -O2 -g1 -fsanitize=${FDD_MIMO_SANITIZE} -fno-sanitize-recover=all
    $<$<CXX_COMPILER_ID:Clang>:-fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/utils/sanitizer-ignores.txt>
  )
endif()

# ONNX Runtime is optional. ONNXRUNTIME_DIR, here or in the environment, may name its prefix.
set(ONNXRUNTIME_DIR "" CACHE PATH "Where ONNX Runtime is installed")
set(onnx_hints ${ONNXRUNTIME_DIR} ENV ONNXRUNTIME_DIR ENV CONDA_PREFIX)
find_path(
  FDD_MIMO_ONNX_DIR onnxruntime_cxx_api.h HINTS ${onnx_hints}
  PATH_SUFFIXES include include/onnxruntime include/onnxruntime/core/session onnxruntime
                onnxruntime/core/session
)
find_library(FDD_MIMO_ONNX_LIBRARY onnxruntime HINTS ${onnx_hints} PATH_SUFFIXES lib)
set(onnx_libraries)
if(FDD_MIMO_ONNX_DIR AND FDD_MIMO_ONNX_LIBRARY)
  message(STATUS "fdd-mimo uses ${FDD_MIMO_ONNX_LIBRARY}")
  set_source_files_properties(
    model/neural/fdd-onnx-model.cc test/neural/fdd-onnx-test.cc
    PROPERTIES COMPILE_DEFINITIONS FDD_MIMO_HAS_ONNX COMPILE_OPTIONS "-isystem${FDD_MIMO_ONNX_DIR}"
  )
  set(onnx_libraries ${FDD_MIMO_ONNX_LIBRARY})
else()
  message(STATUS "fdd-mimo found no ONNX Runtime, so it has no onnx feedback and skips that suite")
endif()

# ns-3 installs no data files, so the default weights and the calibration curves are compiled in.
file(GLOB data_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/data/*.safetensors
     ${CMAKE_CURRENT_SOURCE_DIR}/data/*.csv
)
set(embedded_data ${CMAKE_CURRENT_BINARY_DIR}/fdd-built-in.cc)
add_custom_command(
  OUTPUT ${embedded_data}
  COMMAND ${CMAKE_COMMAND} -DDATA=${CMAKE_CURRENT_SOURCE_DIR}/data -DOUTPUT=${embedded_data}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/utils/embed-data.cmake
  DEPENDS ${data_files} utils/embed-data.cmake
  VERBATIM
)

build_lib(
  LIBNAME fdd-mimo
  IGNORE_PCH
  SOURCE_FILES
    ${embedded_data}
    helper/experiment/analysis/fdd-calibration.cc
    helper/experiment/analysis/fdd-channel-export.cc
    helper/experiment/analysis/fdd-channel-samples.cc
    helper/experiment/analysis/fdd-ergodic-rate.cc
    helper/experiment/analysis/fdd-relay-ser.cc
    helper/experiment/analysis/fdd-relay-symbols.cc
    helper/experiment/analysis/fdd-scheme-precoding.cc
    helper/experiment/flags/fdd-attribute-usage.cc
    helper/experiment/flags/fdd-cell-flags.cc
    helper/experiment/flags/fdd-channel-flags.cc
    helper/experiment/flags/fdd-flags.cc
    helper/experiment/flags/fdd-jsdm-flags.cc
    helper/experiment/flags/fdd-network-flags.cc
    helper/experiment/flags/fdd-packet-flags.cc
    helper/experiment/flags/fdd-radio-flags.cc
    helper/experiment/flags/fdd-relay-flags.cc
    helper/experiment/flags/fdd-relay-link-flags.cc
    helper/experiment/flags/fdd-scheme-flags.cc
    helper/experiment/jobs/fdd-packet-sweep.cc
    helper/experiment/jobs/fdd-process-pool.cc
    helper/experiment/jobs/fdd-progress.cc
    helper/experiment/jobs/fdd-run-result.cc
    helper/experiment/jobs/fdd-worker-process.cc
    helper/experiment/output/fdd-baseline.cc
    helper/experiment/output/fdd-cdf-file.cc
    helper/experiment/output/fdd-chart.cc
    helper/experiment/output/fdd-output-file.cc
    helper/experiment/output/fdd-packet-rows.cc
    helper/experiment/output/fdd-pcap-capture.cc
    helper/experiment/output/fdd-plot-labels.cc
    helper/experiment/output/fdd-plot-request.cc
    helper/experiment/output/fdd-plot.cc
    helper/experiment/output/fdd-result-row.cc
    helper/experiment/output/fdd-results.cc
    helper/experiment/scenarios/fdd-cell-scenario.cc
    helper/experiment/scenarios/fdd-drive-scenario.cc
    helper/experiment/scenarios/fdd-environment.cc
    helper/experiment/scenarios/fdd-handover-scenario.cc
    helper/experiment/scenarios/fdd-multi-cell-scenario.cc
    helper/experiment/scenarios/fdd-relay-cell-scenario.cc
    helper/experiment/scenarios/fdd-relay-scenario.cc
    helper/experiment/scenarios/fdd-scenario.cc
    helper/experiment/scenarios/fdd-system-level-scenario.cc
    helper/experiment/training/fdd-chain-training.cc
    helper/experiment/training/fdd-hop-training.cc
    helper/experiment/training/fdd-losses.cc
    helper/experiment/training/fdd-optimiser.cc
    helper/experiment/training/fdd-paper-labels.cc
    helper/experiment/training/fdd-random-cells.cc
    helper/experiment/training/fdd-selector-training.cc
    helper/experiment/training/fdd-supervised.cc
    helper/install/fdd-addressing.cc
    helper/install/fdd-cell-helper.cc
    helper/install/fdd-defaults.cc
    helper/install/fdd-hexagonal-layout.cc
    helper/install/fdd-ns2-trace.cc
    helper/install/fdd-radio-helper.cc
    helper/install/fdd-relay-helper.cc
    helper/statistics/fdd-file-tracker.cc
    helper/statistics/fdd-metrics.cc
    helper/statistics/fdd-outage-diagnostics.cc
    helper/statistics/fdd-packet-tracker.cc
    helper/statistics/fdd-ser-estimate.cc
    helper/statistics/fdd-stats-helper.cc
    helper/statistics/fdd-stats-report.cc
    helper/statistics/fdd-transport-tap.cc
    helper/traffic/fdd-file-source.cc
    helper/traffic/fdd-full-buffer-source.cc
    helper/traffic/fdd-send-time-tag.cc
    helper/traffic/fdd-traffic.cc
    model/channel/fading/fdd-channel-file.cc
    model/channel/fading/fdd-exponential-fading.cc
    model/channel/fading/fdd-fading-check.cc
    model/channel/fading/fdd-fading-model.cc
    model/channel/fading/fdd-file-fading.cc
    model/channel/fading/fdd-one-ring-fading.cc
    model/channel/fading/fdd-ray-sum.cc
    model/channel/fading/three-gpp/fdd-planar-array.cc
    model/channel/fading/three-gpp/fdd-ray-channel.cc
    model/channel/fading/three-gpp/fdd-spatial-field.cc
    model/channel/fading/three-gpp/fdd-three-gpp-clusters.cc
    model/channel/fading/three-gpp/fdd-three-gpp-fading.cc
    model/channel/fading/three-gpp/fdd-three-gpp-link.cc
    model/channel/fading/three-gpp/fdd-three-gpp-path-loss.cc
    model/channel/fading/three-gpp/fdd-three-gpp-propagation.cc
    model/channel/fading/three-gpp/fdd-three-gpp-scatterers.cc
    model/channel/fading/three-gpp/fdd-three-gpp-tables.cc
    model/channel/fading/three-gpp/fdd-three-gpp-user.cc
    model/channel/fdd-geometry.cc
    model/channel/fdd-link-cascade.cc
    model/channel/fdd-link-fading.cc
    model/channel/fdd-link-table.cc
    model/channel/fdd-motion-snapshot.cc
    model/channel/fdd-one-ring.cc
    model/channel/fdd-packed-channel.cc
    model/channel/fdd-wrap-around.cc
    model/core/fdd-attributes.cc
    model/core/fdd-files.cc
    model/core/fdd-npy-array.cc
    model/core/fdd-parallel.cc
    model/core/fdd-parse.cc
    model/core/fdd-require.cc
    model/core/fdd-workers.cc
    model/csi/estimation/fdd-accuracy.cc
    model/csi/estimation/fdd-angle-grid.cc
    model/csi/estimation/fdd-doppler.cc
    model/csi/estimation/fdd-eigen-rows.cc
    model/csi/estimation/fdd-layer-extractor.cc
    model/csi/estimation/fdd-mode-tracker.cc
    model/csi/estimation/fdd-pilot-predictor.cc
    model/csi/estimation/fdd-pilots.cc
    model/csi/estimation/fdd-receive-gains.cc
    model/csi/estimation/fdd-selectivity.cc
    model/csi/estimation/fdd-statistics-estimator.cc
    model/csi/fdd-bit-vector.cc
    model/csi/fdd-feedback-scheme.cc
    model/csi/fdd-port-statistics.cc
    model/csi/reporting/fdd-cqi.cc
    model/csi/reporting/fdd-csi-collector.cc
    model/csi/reporting/fdd-csi-reporter.cc
    model/csi/reporting/fdd-csi-tracker.cc
    model/csi/reporting/fdd-link-tracer.cc
    model/csi/reporting/fdd-rank-selector.cc
    model/csi/reporting/fdd-report-adaptation.cc
    model/csi/reporting/fdd-report-settings.cc
    model/csi/reporting/fdd-sounding-tracker.cc
    model/csi/schemes/codebook/fdd-codebook-feedback.cc
    model/csi/schemes/codebook/fdd-codebook.cc
    model/csi/schemes/codebook/fdd-designed-codebooks.cc
    model/csi/schemes/codebook/fdd-line-packing.cc
    model/csi/schemes/codebook/fdd-lloyd.cc
    model/csi/schemes/codebook/fdd-rvq-feedback.cc
    model/csi/schemes/fdd-limit-feedback.cc
    model/csi/schemes/fdd-port-codec.cc
    model/csi/schemes/fdd-port-feedback.cc
    model/csi/schemes/fdd-rvq-distribution.cc
    model/csi/schemes/fdd-sample-files.cc
    model/csi/schemes/fdd-split-feedback.cc
    model/csi/schemes/fdd-unquantised-feedback.cc
    model/csi/schemes/neural/fdd-beam-network.cc
    model/csi/schemes/neural/fdd-hop-networks.cc
    model/csi/schemes/neural/fdd-model-input.cc
    model/csi/schemes/neural/fdd-neural-feedback.cc
    model/csi/schemes/neural/fdd-onnx-codec.cc
    model/csi/schemes/neural/fdd-onnx-diagnosis.cc
    model/csi/schemes/neural/fdd-onnx-feedback.cc
    model/csi/schemes/neural/fdd-onnx-state.cc
    model/csi/schemes/nr/fdd-band-matrix.cc
    model/csi/schemes/nr/fdd-beam-grid.cc
    model/csi/schemes/nr/fdd-doppler-codec.cc
    model/csi/schemes/nr/fdd-port-selection.cc
    model/csi/schemes/nr/fdd-predicted-type-two.cc
    model/csi/schemes/nr/fdd-type-one.cc
    model/csi/schemes/nr/fdd-type-two-bits.cc
    model/csi/schemes/nr/fdd-type-two-codebook.cc
    model/csi/schemes/nr/fdd-type-two-quantiser.cc
    model/csi/schemes/nr/fdd-type-two-search.cc
    model/csi/schemes/nr/fdd-type-two.cc
    model/csi/schemes/predictive/fdd-gaussian-quantiser.cc
    model/csi/schemes/predictive/fdd-innovation-coder.cc
    model/csi/schemes/predictive/fdd-mode-basis.cc
    model/csi/schemes/predictive/fdd-predictive-feedback.cc
    model/device/fdd-base-station-net-device.cc
    model/device/fdd-beamforming-net-device.cc
    model/device/fdd-device-queue.cc
    model/device/fdd-gateway-net-device.cc
    model/device/fdd-net-device.cc
    model/device/fdd-radio-owner.cc
    model/device/fdd-relay-end-net-device.cc
    model/device/fdd-relay-station.cc
    model/device/fdd-serving-net-device.cc
    model/device/fdd-subnet.cc
    model/device/fdd-user-net-device.cc
    model/mac/fdd-band-allocator.cc
    model/mac/fdd-base-station-mac.cc
    model/mac/fdd-cell-load.cc
    model/mac/fdd-downlink-scheduler.cc
    model/mac/fdd-exact-layer-scheduler.cc
    model/mac/fdd-harq.cc
    model/mac/fdd-link-control.cc
    model/mac/fdd-proportional-fair-scheduler.cc
    model/mac/fdd-rank-allocator.cc
    model/mac/fdd-uplink-scheduler.cc
    model/mac/fdd-user-mac.cc
    model/mac/fdd-user-scheduler.cc
    model/math/fdd-linear-algebra.cc
    model/math/fdd-matrix-batch.cc
    model/math/fdd-random-arrays.cc
    model/math/fdd-random.cc
    model/math/fdd-small-products.cc
    model/math/fdd-statistics.cc
    model/neural/fdd-layers.cc
    model/neural/fdd-network.cc
    model/neural/fdd-npy.cc
    model/neural/fdd-onnx-model.cc
    model/neural/fdd-safetensors.cc
    model/neural/fdd-weight-file.cc
    model/phy/fdd-band-occupancy.cc
    model/phy/fdd-block-error-model.cc
    model/phy/fdd-channel-oracle.cc
    model/phy/fdd-combining.cc
    model/phy/fdd-downlink-receiver.cc
    model/phy/fdd-interference.cc
    model/phy/fdd-irc.cc
    model/phy/fdd-layer-detector.cc
    model/phy/fdd-link-budget.cc
    model/phy/fdd-mcs.cc
    model/phy/fdd-medium.cc
    model/phy/fdd-modem.cc
    model/phy/fdd-packed-beams.cc
    model/phy/fdd-phase-runner.cc
    model/phy/fdd-phy.cc
    model/phy/fdd-probe-symbols.cc
    model/phy/fdd-records.cc
    model/phy/fdd-repeated-paths.cc
    model/phy/fdd-repeater.cc
    model/phy/fdd-slot.cc
    model/phy/fdd-uci-receiver.cc
    model/phy/fdd-uplink-receiver.cc
    model/precoding/fdd-aperture.cc
    model/precoding/fdd-beam-planner.cc
    model/precoding/fdd-cell-design.cc
    model/precoding/fdd-cell-designer.cc
    model/precoding/fdd-design-update.cc
    model/precoding/fdd-groups.cc
    model/precoding/fdd-hop-beamformer.cc
    model/precoding/fdd-identity-precoder.cc
    model/precoding/fdd-inner-precoder.cc
    model/precoding/fdd-jsdm-beamformer.cc
    model/precoding/fdd-layer-sinr.cc
    model/precoding/fdd-layer-table.cc
    model/precoding/fdd-outer-precoder.cc
    model/precoding/fdd-regularised-inverse.cc
    model/precoding/fdd-report-benefit.cc
    model/precoding/fdd-set-predictor.cc
    model/precoding/fdd-two-hop.cc
    model/precoding/fdd-user-grouper.cc
    model/precoding/selectors/fdd-bound-selectors.cc
    model/precoding/selectors/fdd-dimension-selector.cc
    model/precoding/selectors/fdd-joint-selector.cc
    model/precoding/selectors/fdd-neural-selector.cc
    model/precoding/selectors/fdd-paper-selector.cc
    model/precoding/selectors/fdd-rate-features.cc
    model/precoding/selectors/fdd-search-selectors.cc
    model/precoding/selectors/fdd-sinr-sampler.cc
    model/precoding/selectors/fdd-tuple-search.cc
    model/relay/fdd-forwarding.cc
    model/relay/fdd-relay-donor.cc
    model/relay/fdd-relay-mac.cc
    model/rlc/fdd-rlc.cc
    model/rrc/fdd-cell-monitor.cc
    model/rrc/fdd-handover-algorithm.cc
    model/rrc/fdd-handover-settings.cc
    model/rrc/fdd-mobility-control.cc
    model/rrc/fdd-route-selection.cc
    model/rrc/fdd-rrc-connection-manager.cc
  HEADER_FILES
    helper/experiment/analysis/fdd-channel-export.h
    helper/experiment/analysis/fdd-channel-samples.h
    helper/experiment/flags/fdd-cell-flags.h
    helper/experiment/flags/fdd-channel-flags.h
    helper/experiment/flags/fdd-flags.h
    helper/experiment/flags/fdd-jsdm-flags.h
    helper/experiment/flags/fdd-packet-flags.h
    helper/experiment/flags/fdd-radio-flags.h
    helper/experiment/flags/fdd-scheme-flags.h
    helper/experiment/jobs/fdd-packet-sweep.h
    helper/experiment/output/fdd-output-file.h
    helper/experiment/output/fdd-plot-request.h
    helper/experiment/output/fdd-plot.h
    helper/experiment/output/fdd-result-row.h
    helper/experiment/output/fdd-results.h
    helper/experiment/scenarios/fdd-cell-scenario.h
    helper/experiment/scenarios/fdd-drive-scenario.h
    helper/experiment/scenarios/fdd-environment.h
    helper/experiment/scenarios/fdd-handover-scenario.h
    helper/experiment/scenarios/fdd-multi-cell-scenario.h
    helper/experiment/scenarios/fdd-relay-cell-scenario.h
    helper/experiment/scenarios/fdd-relay-scenario.h
    helper/experiment/scenarios/fdd-scenario.h
    helper/experiment/scenarios/fdd-system-level-scenario.h
    helper/install/fdd-addressing.h
    helper/install/fdd-cell-helper.h
    helper/install/fdd-hexagonal-layout.h
    helper/install/fdd-ns2-trace.h
    helper/install/fdd-radio-helper.h
    helper/install/fdd-relay-helper.h
    helper/statistics/fdd-latency-histogram.h
    helper/statistics/fdd-metrics.h
    helper/statistics/fdd-outage-diagnostics.h
    helper/statistics/fdd-stats-helper.h
    helper/traffic/fdd-traffic.h
    model/channel/fading/fdd-fading-check.h
    model/channel/fading/fdd-fading-model.h
    model/channel/fading/three-gpp/fdd-three-gpp-fading.h
    model/channel/fading/three-gpp/fdd-three-gpp-user.h
    model/channel/fdd-geometry.h
    model/channel/fdd-link-table.h
    model/channel/fdd-packed-channel.h
    model/channel/fdd-radio.h
    model/channel/fdd-wrap-around.h
    model/core/fdd-attributes.h
    model/core/fdd-require.h
    model/core/fdd-workers.h
    model/csi/estimation/fdd-statistics-estimator.h
    model/csi/fdd-bit-vector.h
    model/csi/fdd-feedback-scheme.h
    model/csi/fdd-port-statistics.h
    model/csi/reporting/fdd-report-settings.h
    model/csi/schemes/fdd-port-codec.h
    model/csi/schemes/fdd-port-feedback.h
    model/csi/schemes/fdd-sample-files.h
    model/csi/schemes/neural/fdd-model-input.h
    model/csi/schemes/neural/fdd-warning.h
    model/csi/schemes/nr/fdd-port-selection.h
    model/csi/schemes/nr/fdd-predicted-type-two.h
    model/device/fdd-base-station-net-device.h
    model/device/fdd-beamforming-net-device.h
    model/device/fdd-device-queue.h
    model/device/fdd-gateway-net-device.h
    model/device/fdd-net-device.h
    model/device/fdd-radio-owner.h
    model/device/fdd-relay-end-net-device.h
    model/device/fdd-relay-station.h
    model/device/fdd-serving-net-device.h
    model/device/fdd-subnet.h
    model/device/fdd-user-net-device.h
    model/mac/fdd-grant.h
    model/mac/fdd-link-control.h
    model/mac/fdd-user-scheduler.h
    model/math/fdd-lanes.h
    model/math/fdd-linear-algebra.h
    model/math/fdd-matrix.h
    model/math/fdd-random.h
    model/math/fdd-statistics.h
    model/math/fdd-units.h
    model/neural/fdd-network.h
    model/neural/fdd-onnx-model.h
    model/neural/fdd-safetensors.h
    model/neural/fdd-tensor.h
    model/neural/fdd-weight-file.h
    model/phy/fdd-amplify.h
    model/phy/fdd-band-occupancy.h
    model/phy/fdd-block-error-model.h
    model/phy/fdd-channel-oracle.h
    model/phy/fdd-link-budget.h
    model/phy/fdd-link-traces.h
    model/phy/fdd-mcs.h
    model/phy/fdd-medium.h
    model/phy/fdd-modem.h
    model/phy/fdd-records.h
    model/phy/fdd-slot.h
    model/phy/fdd-transmission.h
    model/precoding/fdd-groups.h
    model/precoding/fdd-inner-precoder.h
    model/precoding/fdd-outer-precoder.h
    model/precoding/fdd-user-grouper.h
    model/precoding/selectors/fdd-dimension-selector.h
    model/precoding/selectors/fdd-sinr-sampler.h
    model/rlc/fdd-rlc.h
    model/rrc/fdd-handover-algorithm.h
    model/rrc/fdd-handover-settings.h
    model/rrc/fdd-service-status.h
  PRIVATE_HEADER_FILES
    helper/experiment/analysis/fdd-calibration.h
    helper/experiment/analysis/fdd-ergodic-rate.h
    helper/experiment/analysis/fdd-relay-ser.h
    helper/experiment/analysis/fdd-relay-symbols.h
    helper/experiment/analysis/fdd-scheme-precoding.h
    helper/experiment/flags/fdd-attribute-usage.h
    helper/experiment/flags/fdd-network-flags.h
    helper/experiment/flags/fdd-relay-flags.h
    helper/experiment/flags/fdd-relay-link-flags.h
    helper/experiment/jobs/fdd-process-pool.h
    helper/experiment/jobs/fdd-progress.h
    helper/experiment/jobs/fdd-run-result.h
    helper/experiment/jobs/fdd-worker-process.h
    helper/experiment/output/fdd-baseline.h
    helper/experiment/output/fdd-cdf-file.h
    helper/experiment/output/fdd-chart.h
    helper/experiment/output/fdd-packet-rows.h
    helper/experiment/output/fdd-pcap-capture.h
    helper/experiment/output/fdd-plot-labels.h
    helper/experiment/training/fdd-chain-training.h
    helper/experiment/training/fdd-hop-training.h
    helper/experiment/training/fdd-losses.h
    helper/experiment/training/fdd-optimiser.h
    helper/experiment/training/fdd-paper-labels.h
    helper/experiment/training/fdd-random-cells.h
    helper/experiment/training/fdd-selector-training.h
    helper/experiment/training/fdd-supervised.h
    helper/install/fdd-defaults.h
    helper/statistics/fdd-file-tracker.h
    helper/statistics/fdd-packet-tracker.h
    helper/statistics/fdd-ser-estimate.h
    helper/statistics/fdd-transport-tap.h
    helper/traffic/fdd-file-source.h
    helper/traffic/fdd-full-buffer-source.h
    helper/traffic/fdd-send-time-tag.h
    model/channel/fading/fdd-channel-file.h
    model/channel/fading/fdd-exponential-fading.h
    model/channel/fading/fdd-file-fading.h
    model/channel/fading/fdd-local-mean-loss.h
    model/channel/fading/fdd-one-ring-fading.h
    model/channel/fading/fdd-ray-sum.h
    model/channel/fading/three-gpp/fdd-planar-array.h
    model/channel/fading/three-gpp/fdd-ray-channel.h
    model/channel/fading/three-gpp/fdd-spatial-field.h
    model/channel/fading/three-gpp/fdd-three-gpp-clusters.h
    model/channel/fading/three-gpp/fdd-three-gpp-link.h
    model/channel/fading/three-gpp/fdd-three-gpp-path-loss.h
    model/channel/fading/three-gpp/fdd-three-gpp-propagation.h
    model/channel/fading/three-gpp/fdd-three-gpp-scatterers.h
    model/channel/fading/three-gpp/fdd-three-gpp-tables.h
    model/channel/fdd-motion-snapshot.h
    model/channel/fdd-one-ring.h
    model/core/fdd-files.h
    model/core/fdd-memo.h
    model/core/fdd-npy-array.h
    model/core/fdd-parallel.h
    model/core/fdd-parse.h
    model/csi/estimation/fdd-accuracy.h
    model/csi/estimation/fdd-angle-grid.h
    model/csi/estimation/fdd-doppler.h
    model/csi/estimation/fdd-eigen-rows.h
    model/csi/estimation/fdd-layer-extractor.h
    model/csi/estimation/fdd-mode-tracker.h
    model/csi/estimation/fdd-pilot-predictor.h
    model/csi/estimation/fdd-pilots.h
    model/csi/estimation/fdd-receive-gains.h
    model/csi/estimation/fdd-selectivity.h
    model/csi/reporting/fdd-cqi.h
    model/csi/reporting/fdd-csi-collector.h
    model/csi/reporting/fdd-csi-link.h
    model/csi/reporting/fdd-csi-messages.h
    model/csi/reporting/fdd-csi-reporter.h
    model/csi/reporting/fdd-csi-tracker.h
    model/csi/reporting/fdd-ideal-csi.h
    model/csi/reporting/fdd-link-tracer.h
    model/csi/reporting/fdd-rank-selector.h
    model/csi/reporting/fdd-report-adaptation.h
    model/csi/reporting/fdd-signalling.h
    model/csi/reporting/fdd-sounding-tracker.h
    model/csi/schemes/codebook/fdd-codebook-feedback.h
    model/csi/schemes/codebook/fdd-codebook.h
    model/csi/schemes/codebook/fdd-designed-codebooks.h
    model/csi/schemes/codebook/fdd-line-packing.h
    model/csi/schemes/codebook/fdd-lloyd.h
    model/csi/schemes/codebook/fdd-rvq-feedback.h
    model/csi/schemes/fdd-limit-feedback.h
    model/csi/schemes/fdd-rvq-distribution.h
    model/csi/schemes/fdd-split-feedback.h
    model/csi/schemes/fdd-unquantised-feedback.h
    model/csi/schemes/neural/fdd-beam-network.h
    model/csi/schemes/neural/fdd-hop-networks.h
    model/csi/schemes/neural/fdd-neural-feedback.h
    model/csi/schemes/neural/fdd-onnx-codec.h
    model/csi/schemes/neural/fdd-onnx-diagnosis.h
    model/csi/schemes/neural/fdd-onnx-feedback.h
    model/csi/schemes/neural/fdd-onnx-state.h
    model/csi/schemes/nr/fdd-band-matrix.h
    model/csi/schemes/nr/fdd-beam-grid.h
    model/csi/schemes/nr/fdd-doppler-codec.h
    model/csi/schemes/nr/fdd-type-one.h
    model/csi/schemes/nr/fdd-type-two-codebook.h
    model/csi/schemes/nr/fdd-type-two-quantiser.h
    model/csi/schemes/nr/fdd-type-two-search.h
    model/csi/schemes/nr/fdd-type-two.h
    model/csi/schemes/predictive/fdd-gaussian-quantiser.h
    model/csi/schemes/predictive/fdd-innovation-coder.h
    model/csi/schemes/predictive/fdd-mode-basis.h
    model/csi/schemes/predictive/fdd-predictive-feedback.h
    model/device/fdd-cell-components.h
    model/mac/fdd-band-allocator.h
    model/mac/fdd-base-station-mac.h
    model/mac/fdd-cell-load.h
    model/mac/fdd-downlink-scheduler.h
    model/mac/fdd-exact-layer-scheduler.h
    model/mac/fdd-harq.h
    model/mac/fdd-mac-components.h
    model/mac/fdd-mac-messages.h
    model/mac/fdd-proportional-fair-scheduler.h
    model/mac/fdd-rank-allocator.h
    model/mac/fdd-relay-route.h
    model/mac/fdd-uplink-scheduler.h
    model/mac/fdd-user-context.h
    model/mac/fdd-user-mac.h
    model/math/fdd-cholesky.h
    model/math/fdd-interpolation.h
    model/math/fdd-matrix-batch.h
    model/math/fdd-random-arrays.h
    model/math/fdd-small-products.h
    model/math/fdd-split-mix.h
    model/neural/fdd-layers.h
    model/neural/fdd-npy.h
    model/phy/fdd-combining.h
    model/phy/fdd-control-channel.h
    model/phy/fdd-downlink-receiver.h
    model/phy/fdd-interference.h
    model/phy/fdd-irc.h
    model/phy/fdd-layer-detector.h
    model/phy/fdd-packed-beams.h
    model/phy/fdd-phase-runner.h
    model/phy/fdd-phy.h
    model/phy/fdd-probe-symbols.h
    model/phy/fdd-repeated-paths.h
    model/phy/fdd-repeater-control.h
    model/phy/fdd-repeater.h
    model/phy/fdd-uci-receiver.h
    model/phy/fdd-uplink-receiver.h
    model/precoding/fdd-aperture.h
    model/precoding/fdd-beam-planner.h
    model/precoding/fdd-beamformer.h
    model/precoding/fdd-cell-design.h
    model/precoding/fdd-cell-designer.h
    model/precoding/fdd-design-steps.h
    model/precoding/fdd-design-update.h
    model/precoding/fdd-hop-beamformer.h
    model/precoding/fdd-identity-precoder.h
    model/precoding/fdd-jsdm-beamformer.h
    model/precoding/fdd-layer-sinr.h
    model/precoding/fdd-layer-table.h
    model/precoding/fdd-regularised-inverse.h
    model/precoding/fdd-report-benefit.h
    model/precoding/fdd-set-predictor.h
    model/precoding/fdd-two-hop.h
    model/precoding/fdd-zero-forcing.h
    model/precoding/selectors/fdd-bound-selectors.h
    model/precoding/selectors/fdd-joint-selector.h
    model/precoding/selectors/fdd-neural-selector.h
    model/precoding/selectors/fdd-paper-selector.h
    model/precoding/selectors/fdd-rate-features.h
    model/precoding/selectors/fdd-search-selectors.h
    model/precoding/selectors/fdd-tuple-search.h
    model/relay/fdd-forwarding.h
    model/relay/fdd-relay-donor.h
    model/relay/fdd-relay-mac.h
    model/relay/fdd-relay-messages.h
    model/rrc/fdd-cell-monitor.h
    model/rrc/fdd-mobility-control.h
    model/rrc/fdd-route-selection.h
    model/rrc/fdd-rrc-connection-manager.h
    model/rrc/fdd-stacks.h
  LIBRARIES_TO_LINK
    ${libapplications}
    ${libinternet}
    ${libmobility}
    ${libpoint-to-point}
    ${libpropagation}
  TEST_SOURCES
    test/channel/fdd-channel-file-test.cc
    test/channel/fdd-file-fading-test.cc
    test/channel/fdd-one-ring-fading-test.cc
    test/channel/fdd-soft-los-test.cc
    test/channel/fdd-three-gpp-motion-test.cc
    test/channel/fdd-three-gpp-test.cc
    test/csi/fdd-covariance-estimation-test.cc
    test/csi/fdd-csi-accuracy-test.cc
    test/csi/fdd-csi-loop-test.cc
    test/csi/fdd-eigen-rows-test.cc
    test/csi/fdd-feedback-test.cc
    test/csi/fdd-layers-test.cc
    test/csi/fdd-model-input-test.cc
    test/csi/fdd-nr-codebook-test.cc
    test/csi/fdd-nr-type-one-test.cc
    test/csi/fdd-nr-type-two-test.cc
    test/csi/fdd-predictive-test.cc
    test/csi/fdd-report-format-test.cc
    test/csi/fdd-subband-test.cc
    test/csi/fdd-tracking-test.cc
    test/device/fdd-attributes-test.cc
    test/device/fdd-net-device-test.cc
    test/experiment/fdd-baseline-test.cc
    test/experiment/fdd-flags-and-results-test.cc
    test/experiment/fdd-output-limits-test.cc
    test/experiment/fdd-radio-flags-test.cc
    test/experiment/fdd-ser-interval-test.cc
    test/experiment/fdd-sweep-test.cc
    test/experiment/fdd-unused-settings-test.cc
    test/fdd-test.cc
    test/helper/fdd-ftp-model-one-test.cc
    test/helper/fdd-ftp-test.cc
    test/helper/fdd-layout-test.cc
    test/helper/fdd-metrics-test.cc
    test/helper/fdd-ns2-trace-test.cc
    test/helper/fdd-traffic-metrics-test.cc
    test/helper/fdd-uplink-traffic-test.cc
    test/mac/fdd-band-allocator-test.cc
    test/mac/fdd-medium-harq-scheduler-test.cc
    test/mac/fdd-rank-allocator-test.cc
    test/mac/fdd-resources-test.cc
    test/mac/fdd-scheduler-test.cc
    test/mac/fdd-uplink-grant-test.cc
    test/math/fdd-math-test.cc
    test/neural/fdd-beam-network-test.cc
    test/neural/fdd-neural-network-test.cc
    test/neural/fdd-neural-selector-test.cc
    test/neural/fdd-onnx-test.cc
    test/neural/fdd-weight-file-test.cc
    test/phy/fdd-link-abstraction-test.cc
    test/phy/fdd-receiver-test.cc
    test/precoding/fdd-jsdm-rate-test.cc
    test/precoding/fdd-planner-test.cc
    test/precoding/fdd-prg-test.cc
    test/precoding/fdd-selector-test.cc
    test/precoding/fdd-set-predictor-test.cc
    test/relay/fdd-forwarding-test.cc
    test/relay/fdd-relay-band-test.cc
    test/relay/fdd-relay-link-test.cc
    test/relay/fdd-relay-placement-test.cc
    test/relay/fdd-relay-ser-test.cc
    test/relay/fdd-relay-settings-test.cc
    test/relay/fdd-repeater-test.cc
    test/relay/fdd-shared-relay-test.cc
    test/rrc/fdd-handover-algorithm-test.cc
    test/rrc/fdd-handover-test.cc
    test/rrc/fdd-link-monitoring-test.cc
    test/rrc/fdd-rrc-test.cc
    test/system/fdd-applications-test.cc
    test/system/fdd-cell-feedback-test.cc
    test/system/fdd-cell-mobility-test.cc
    test/system/fdd-cell-reference-test.cc
    test/system/fdd-cell-traffic-test.cc
    test/system/fdd-multi-cell-test.cc
    test/system/fdd-protocols-test.cc
    test/system/fdd-random-setting-test.cc
    test/system/fdd-rank-test.cc
    test/system/fdd-released-api-test.cc
    test/system/fdd-scale-test.cc
)

if(TARGET fdd-mimo-test)
  target_include_directories(fdd-mimo-test PRIVATE test test/fixtures)
endif()

# Parsing Eigen and ns-3's core takes half of each file's time. GCC forgets there which warnings
# fdd-matrix.h turns off.
foreach(target fdd-mimo fdd-mimo-test)
  if(TARGET ${target})
    target_precompile_headers(
      ${target} PRIVATE <Eigen/Core> <algorithm> <deque> <filesystem> <functional> <map>
      <boost/random/mersenne_twister.hpp> <ns3/double.h> <ns3/log.h> <ns3/mobility-model.h>
      <ns3/net-device-container.h> <ns3/node.h> <ns3/simulator.h> <ns3/string.h> <ns3/uinteger.h>
    )
    target_compile_options(
      ${target} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>"
    )
  endif()
endforeach()

# Each directory is compiled as one unit, which instantiates Eigen's templates once and takes a fifth
# less time. With -DCMAKE_UNITY_BUILD=OFF, a change to one file is rebuilt sooner.
get_target_property(sources fdd-mimo SOURCES)
list(FILTER sources INCLUDE REGEX "^(helper|model)/.*\\.cc$")
if(CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(fdd-mimo PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    get_filename_component(directory ${source} DIRECTORY)
    string(REPLACE "/" "-" directory ${directory})
    # A unit can have only one log component.
    file(STRINGS ${source} logs REGEX "^NS_LOG_COMPONENT_DEFINE")
    if(NOT logs OR NOT ${directory}-logs)
      string(APPEND ${directory}-logs "${logs}")
      set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${directory})
      list(APPEND merged_sources ${source})
    endif()

    # Most helpers only set up a run and report its results, so they gain nothing from more than
    # -O1. GCC cannot use a header there that was precompiled with -O3.
    if(directory MATCHES "^helper" AND NOT directory MATCHES "(analysis|training)$")
      set_source_files_properties(
        ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/fdd-mimo.dir/Unity/unity_${directory}_cxx.cxx
        PROPERTIES COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-O1> SKIP_PRECOMPILE_HEADERS ON
      )
    endif()
  endforeach()

  # This is never built. It gives the linter a command for each of those sources alone.
  add_library(fdd-mimo-each-source OBJECT EXCLUDE_FROM_ALL ${merged_sources})
  target_link_libraries(fdd-mimo-each-source fdd-mimo)
endif()

# Private headers serve the examples and tests in the tree. ns-3 would install them too.
set_target_properties(fdd-mimo PROPERTIES PRIVATE_HEADER "")
target_include_directories(fdd-mimo SYSTEM INTERFACE ${FDD_MIMO_EIGEN_DIR} ${FDD_MIMO_BOOST_DIR})

# A program outside the tree needs the tree's instruction set too, for Eigen's alignment.
get_directory_property(tree_options COMPILE_OPTIONS)
if("-march=native" IN_LIST tree_options)
  target_compile_options(fdd-mimo INTERFACE $<INSTALL_INTERFACE:-march=native>)
endif()
target_link_libraries(fdd-mimo PUBLIC ${onnx_libraries})
if(FDD_MIMO_SANITIZE)
  target_link_options(fdd-mimo PUBLIC -fsanitize=${FDD_MIMO_SANITIZE})
endif()

# These targets give the linter a command for the sanitizers' programs, with any compiler.
add_library(fdd-mimo-thread-target OBJECT EXCLUDE_FROM_ALL test/sanitizer/fdd-thread-check.cc)
target_link_libraries(fdd-mimo-thread-target fdd-mimo)
add_library(fdd-mimo-fuzz-target OBJECT EXCLUDE_FROM_ALL test/fuzz/fdd-fuzz.cc)
target_link_libraries(fdd-mimo-fuzz-target fdd-mimo)
if(FDD_MIMO_SANITIZE MATCHES "address" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Only the parsers tell libFuzzer of their coverage, so that the rest keeps its speed.
  set_source_files_properties(
    helper/install/fdd-ns2-trace.cc model/channel/fading/fdd-channel-file.cc
    model/channel/fading/fdd-file-fading.cc model/csi/schemes/fdd-sample-files.cc
    model/csi/schemes/nr/fdd-type-two-bits.cc model/csi/schemes/nr/fdd-type-two-codebook.cc
    model/core/fdd-parse.cc model/core/fdd-npy-array.cc model/neural/fdd-network.cc
    model/neural/fdd-safetensors.cc model/neural/fdd-weight-file.cc
    PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON
  )
  add_executable(fdd-mimo-fuzz EXCLUDE_FROM_ALL)
  target_link_libraries(fdd-mimo-fuzz fdd-mimo-fuzz-target -fsanitize=fuzzer)
  set_target_properties(fdd-mimo-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
endif()

# utils/test-threads builds the model a second time, with ThreadSanitizer, in the same tree.
list(FILTER sources INCLUDE REGEX "^(model|helper/install)/")
add_executable(
  fdd-mimo-thread-check EXCLUDE_FROM_ALL test/sanitizer/fdd-thread-check.cc ${sources} ${embedded_data}
)
get_target_property(dependencies fdd-mimo LINK_LIBRARIES)
target_link_libraries(fdd-mimo-thread-check ${dependencies} -fsanitize=thread)
target_compile_options(fdd-mimo-thread-check PRIVATE -O1 -g1 -w -fsanitize=thread)
set_target_properties(
  fdd-mimo-thread-check PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP EXPORT_COMPILE_COMMANDS OFF
                                   RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}
)

# The tests with ns-3's other protocols are built where the tree has all of these.
set(partners bridge buildings config-store csma flow-monitor internet-apps olsr)
set(missing_partners ${partners})
# ns-3 takes any expansion here of a name that starts with "lib" for a module that is needed.
foreach(built IN LISTS libs_to_build)
  list(REMOVE_ITEM missing_partners ${built})
endforeach()
if(TARGET fdd-mimo-test AND missing_partners)
  list(JOIN missing_partners ", " missing_partners)
  message(STATUS "fdd-mimo skips the suites fdd-mimo-protocols and fdd-mimo-ascii-traces, "
                 "which need the modules ${missing_partners}"
  )
elseif(TARGET fdd-mimo-test)
  target_link_libraries(fdd-mimo-test ${partners})
  set_property(SOURCE test/system/fdd-protocols-test.cc PROPERTY COMPILE_DEFINITIONS FDD_MIMO_HAS_PARTNERS)
endif()
