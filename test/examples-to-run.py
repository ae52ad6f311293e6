# SPDX-License-Identifier: GPL-2.0-only

# For test.py, which reads the list as text: the command, whether to run it, and whether to run it
# under valgrind.
cpp_examples = [
    ("fdd-mimo-minimal", "True", "False"),
    ("fdd-mimo-cell-network --duration=400ms", "True", "False"),
    ("fdd-mimo-relay-network --duration=400ms", "True", "False"),
    ("fdd-mimo-kernels", "True", "False"),
    ("fdd-mimo-bench --scale=0.01 --case=monte-carlo-draw,search-over-neural", "True", "False"),
    ("fdd-mimo-bench --scale=0.01 --case=relay-draw,cell-real-time,tenfold-time", "True", "False"),
    ("fdd-mimo-bench --scale=0.01 --case=cell-over-floor,uma-over-floor", "True", "False"),
    ("fdd-mimo-bench --scale=0.01 --case=relay-over-floor,idle-over-floor", "True", "False"),
    ("fdd-mimo-bench --scale=0.01 --case=uma-link", "True", "False"),
    ("fdd-mimo-calibrate --case=large-scale,config2 --users=100", "True", "False"),
    ("fdd-mimo-multi-cell --channel=3gpp-rma --in-car=1 --duration=20ms", "True", "False"),
    ("fdd-mimo-csi-compare --drop=4 --duration=50ms --traffic=tcp", "True", "False"),
    ("fdd-mimo-csi-compare --drop=2 --duration=20ms --warm-up=20ms --curve", "True", "False"),
    ("fdd-mimo-export-channels --samples=50 --drop=5 --channel=exponential", "True", "False"),
    ("fdd-mimo-jsdm-cell --feedback=type1,etype2,rvq --ports=16 --duration=50ms", "True", "False"),
    (
        "fdd-mimo-jsdm-rate --snr=0,20 --feedback=rvq,none,perfect --draws=500 --csv=-",
        "True",
        "False",
    ),
    (
        "fdd-mimo-jsdm-rate --selector=fixed:8,full-rank,lower-bound,lower-bound-per-group",
        "True",
        "False",
    ),
    ("fdd-mimo-jsdm-cell --preset=default,paper --duration=200ms --runs=2", "True", "False"),
    (
        "fdd-mimo-jsdm-cell --drop=8 --traffic=tcp --duration=200ms --per-user --interval=100ms",
        "True",
        "False",
    ),
    (
        "fdd-mimo-jsdm-cell --feedback=lloyd,dft,grassmannian,unquantized --bits=4 --duration=50ms",
        "True",
        "False",
    ),
    ("fdd-mimo-jsdm-cell --bits=1,64 --duration=50ms", "True", "False"),
    ("fdd-mimo-jsdm-rate --figure=6 --covariances=2 --snr=10 --draws=64", "True", "False"),
    (
        "fdd-mimo-jsdm-rate --feedback=lloyd,predictive --bits=4 --selector=joint --draws=200",
        "True",
        "False",
    ),
    ("fdd-mimo-train-dimensions --samples=200 --draws=64 --epochs=1", "True", "False"),
    ("fdd-mimo-train-dimensions --network=neural --samples=2000 --epochs=1", "True", "False"),
    ("fdd-mimo-check-dimensions --cells=2", "True", "False"),
    ("fdd-mimo-check-dimensions --selector=neural-paper --cells=2 --draws=500", "True", "False"),
    ("fdd-mimo-relay-ser --draws=500 --mode=af,df,direct --direct=-10 --snr=0", "True", "False"),
    ("fdd-mimo-relay-link --preset=default,paper --gain=fixed --duration=200ms", "True", "False"),
    ("fdd-mimo-train-feedback --antennas=2 --iterations=20", "True", "False"),
    ("fdd-mimo-train-feedback --channel=3gpp-umi --samples=200 --iterations=20", "True", "False"),
    (
        "fdd-mimo-jsdm-cell --channel=3gpp-umi --drop=4 --feedback=rvq,perfect --duration=50ms",
        "True",
        "False",
    ),
    ("fdd-mimo-multi-cell --cells=4 --drop=2 --antennas=16 --duration=50ms", "True", "False"),
    ("fdd-mimo-relay-cell --duration=100ms --warm-up=200ms", "True", "False"),
    ("fdd-mimo-relay-drive --mode=direct,af,df,best --duration=2s --interval=1s", "True", "False"),
    ("fdd-mimo-custom-feedback --duration=100ms", "True", "False"),
    ("fdd-mimo-distributed --cells=2 --duration=100ms --warm-up=100ms", "True", "False"),
    ("fdd-mimo-feedback-cost --antennas=2", "True", "False"),
]

python_examples = []
