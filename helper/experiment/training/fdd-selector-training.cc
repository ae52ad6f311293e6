// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-selector-training.h"

#include "ns3/fdd-neural-selector.h"
#include "ns3/fdd-random.h"

namespace ns3::fddmimo
{

WeightFile
TrainNeuralSelector(const FloatMatrix& samples,
                    const Recipe& recipe,
                    const TrainingRun& run,
                    const std::string& command)
{
    using Range = RateTrainingRange;
    const Index trainingCount = samples.cols() * 95 / 100;
    const Index validationCount = samples.cols() - trainingCount;
    const FloatView inputs = samples.topRows(GroupRateApproximation::FEATURE_COUNT);
    const FloatView targets = samples.bottomRows(1);
    Network network(Concatenate(GroupRateApproximation::FEATURE_COUNT,
                                " dense:48 tanh dense:48 tanh dense:48 tanh dense:1"));
    Random random(run.seed);
    network.InitialiseWeights(random);
    network.FitInputScaling(inputs);
    TrainNetwork(network,
                 {inputs.leftCols(trainingCount), targets.leftCols(trainingCount)},
                 {inputs.rightCols(validationCount), targets.rightCols(validationCount)},
                 recipe,
                 run);

    WeightFile file(NeuralSelector::PURPOSE, command);
    file.AddNetwork("", network);
    file.SetMetadataNumbers("bits", {Range::BITS.begin(), Range::BITS.end()});
    file.SetMetadataNumbers("gamma_db", {Range::GAMMA_DB.begin(), Range::GAMMA_DB.end()});
    file.SetMetadataNumbers("most_users", {Range::CELLS.maxUserCount});
    file.SetMetadataNumbers("most_dimensions", {Range::CELLS.maxAntennaCount});
    return file;
}

WeightFile
TrainPaperSelector(const FloatMatrix& samples,
                   const Recipe& recipe,
                   const TrainingRun& run,
                   const std::string& command)
{
    RequireInRange("the number of samples", static_cast<double>(samples.cols()), 20, 4e6);
    WeightFile file(PaperNeuralSelector::PURPOSE, command);
    file.SetMetadataNumbers("spreads_deg", {PaperCell::SPREADS.begin(), PaperCell::SPREADS.end()});
    file.SetMetadataNumbers("bits", {PaperCell::BITS.begin(), PaperCell::BITS.end()});
    file.SetMetadataNumbers("snr_db", {PaperCell::SNR_DB.begin(), PaperCell::SNR_DB.end()});

    const Index trainingCount = samples.cols() * 85 / 100;
    const Index validationCount = samples.cols() - trainingCount;
    const FloatView inputs = samples.middleRows(PaperSample::INPUT, PaperCell::INPUT_COUNT);
    std::string architecture = std::to_string(PaperCell::INPUT_COUNT);
    for (int layer = 0; layer < 6; ++layer)
    {
        architecture += " dense:200 tanh";
    }
    for (uint32_t g = 0; g < PaperCell::GROUPS; ++g)
    {
        FloatMatrix targets = FloatMatrix::Zero(PaperCell::ANTENNAS, samples.cols());
        for (Index i = 0; i < samples.cols(); ++i)
        {
            const float label = samples(PaperSample::LABELS + g, i);
            RequireInRange("a label", label, 1, PaperCell::ANTENNAS);
            targets(std::lround(label) - 1, i) = 1; // eq. 34
        }
        Network network(Concatenate(architecture, " dense:", PaperCell::ANTENNAS, " softmax"));
        Random random(DeriveSeed(run.seed, g));
        network.InitialiseWeights(random);
        network.FitInputScaling(inputs.leftCols(trainingCount));
        TrainNetwork(network,
                     {inputs.leftCols(trainingCount), targets.leftCols(trainingCount)},
                     {inputs.rightCols(validationCount), targets.rightCols(validationCount)},
                     recipe,
                     {random.Bits(), run.threadCount, run.onValidation});
        file.AddNetwork(PaperNeuralSelector::GetNetworkName(g), network);
    }
    return file;
}

} // namespace ns3::fddmimo
