import pytest

import procbench
from procbench_methods.discovery.baselines import Uniform
from procbench_methods.discovery.jointseqfl.method import JointSeqFL

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("features", ["cnn", "accelerometer"])
def test_jointseqfl_beats_uniform_on_50_salads(real_data, features):
    options = {"features": features}
    dataset = procbench.load_dataset("50salads", real_data / "50salads", options=options)

    def scores(method, name):
        results = procbench.run(method, dataset, out=None).results
        return next(result.metrics for result in results if result.method.lower() == name)

    ours, uniform = scores(JointSeqFL(), "jointseqfl"), scores(Uniform(), "uniform")
    assert ours["step_f1"] > uniform["step_f1"] + 0.05
    assert ours["jaccard"] > uniform["jaccard"] + 0.05
