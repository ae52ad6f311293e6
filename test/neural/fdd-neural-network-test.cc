// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-random.h"
#include "ns3/fdd-supervised.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-neural");

FloatMatrix
DrawGaussianMatrix(Random& random, Index rowCount, Index columnCount)
{
    return FloatMatrix::NullaryExpr(rowCount, columnCount, [&] {
        return static_cast<float>(random.Gaussian().real());
    });
}

/// @return The central-difference derivative of `function` with respect to each entry of `values`.
template <typename Values>
Values
ComputeCentralDifferences(Values& values, const std::function<double()>& function)
{
    constexpr float STEP = 2e-3F;
    Values derivatives = values;
    for (Index i = 0; i < values.size(); ++i)
    {
        const float originalValue = values(i);
        values(i) = originalValue + STEP;
        const double upperResult = function();
        values(i) = originalValue - STEP;
        derivatives(i) = static_cast<float>((upperResult - function()) / (2 * STEP));
        values(i) = originalValue;
    }
    return derivatives;
}

/// Dataset of 2D points, labelled by whether their coordinates have the same sign.
struct QuadrantDataset
{
    QuadrantDataset(Random& random, Index sampleCount)
        : inputs(DrawGaussianMatrix(random, 2, sampleCount)),
          targets(2, sampleCount)
    {
        targets.row(0) = (inputs.colwise().prod().array() > 0).cast<float>();
        targets.row(1) = 1 - targets.row(0).array();
    }

    LabelledSet GetLabelledSet() const
    {
        return {inputs, targets};
    }

    FloatMatrix inputs;
    FloatMatrix targets;
};

FDD_TEST(GradientsMatchFiniteDifferences)
{
    const std::vector<std::pair<std::string, LossFunction>> testCases{
        {"3 dense:4", ComputeSquaredError},
        {"3 dense:5 tanh dense:4", ComputeAbsoluteError},
        {"3 dense:5 relu dense:4", ComputeSquaredError},
        {"3 dense:5 batchnorm tanh dense:4 batchnorm", ComputeSquaredError},
        {"3 dense:4 sigmoid", ComputeBinaryCrossEntropy},
        {"3 dense:4 softmax", ComputeCrossEntropy},
        {"3 dense:4 softmax", ComputeBinaryCrossEntropy}};
    for (const auto& testCase : testCases)
    {
        Random random(2); // With this seed, no ReLU input is within STEP of 0

        Network network(testCase.first);
        network.parameters = DrawGaussianMatrix(random, network.parameters.size(), 1);
        network.inputOffset = DrawGaussianMatrix(random, 3, 1);
        network.inputScale = 1 + DrawGaussianMatrix(random, 3, 1).array().abs();
        FloatMatrix inputs = DrawGaussianMatrix(random, 3, 6);
        const FloatMatrix targets = (DrawGaussianMatrix(random, 4, 6).array() > 0).cast<float>();
        TrainingPass pass(network);
        FloatMatrix outputGradient;
        const auto computeLoss = [&] {
            return testCase.second(pass.RunForward(inputs, random), targets, outputGradient);
        };

        computeLoss();
        FloatMatrix inputGradient;
        pass.RunBackward(outputGradient, &inputGradient);
        const FloatVector parameterGradient = pass.gradient;
        ExpectNear((ComputeCentralDifferences(network.parameters, computeLoss) - parameterGradient)
                           .norm() /
                       parameterGradient.norm(),
                   0,
                   0.01,
                   testCase.first + ": parameters");
        ExpectNear((ComputeCentralDifferences(inputs, computeLoss) - inputGradient).norm() /
                       inputGradient.norm(),
                   0,
                   0.01,
                   testCase.first + ": inputs");
    }
}

FDD_TEST(BinarisationIsUnbiasedInTrainingAndSignInInference)
{
    constexpr Index SAMPLE_COUNT = 40000;
    const Network network("3 binarise");
    const FloatMatrix inputs = Eigen::Vector3f(-0.6F, 0.1F, 1).replicate(1, SAMPLE_COUNT);
    Random random(2);
    TrainingPass pass(network);
    const FloatMatrix outputs = pass.RunForward(inputs, random);
    ExpectTrue((outputs.array().abs() == 1).all(), "all outputs are +1 or -1");
    ExpectNear((outputs.rowwise().mean() - inputs.col(0)).cwiseAbs().maxCoeff(),
               0,
               TOLERANCE_SIGMAS / std::sqrt(SAMPLE_COUNT),
               "error of the mean output");

    const FloatMatrix outputGradient = DrawGaussianMatrix(random, 3, SAMPLE_COUNT);
    FloatMatrix inputGradient;
    pass.RunBackward(outputGradient, &inputGradient);
    ExpectTrue(inputGradient == outputGradient, "the gradient passes straight through");
    ExpectTrue(Inference().Run(network, inputs) == inputs.cwiseSign(),
               "inference returns the sign");
}

FDD_TEST(AdamStepsMatchUpdateEquations)
{
    // One weight w and its bias b, with the loss (w + b - 3)^2 on every sample.
    Network network("1 dense:1");
    network.parameters << 1, 0;
    const OptimiserSettings settings{.batchSize = 8,
                                     .learningRate = 0.1,
                                     .l2 = 0.5,
                                     .halvingCount = 1};
    Optimiser optimiser({&network}, settings, 0, 1);
    Eigen::Array2d expectedParameters(1, 0);
    Eigen::Array2d firstMoment(0, 0);
    Eigen::Array2d secondMoment(0, 0);
    for (int step = 1; step <= 20; ++step)
    {
        optimiser.RunStep((step - 1) / 20.0, [](const Optimiser::Shard& shard) {
            FloatMatrix gradient;
            const FloatMatrix ones = FloatMatrix::Ones(1, shard.sampleCount);
            const double loss = ComputeSquaredError(shard.passes[0].RunForward(ones, shard.random),
                                                    3 * ones,
                                                    gradient);
            shard.passes[0].RunBackward(gradient);
            return loss;
        });
        const Eigen::Array2d gradient =
            2 * (expectedParameters.sum() - 3) + Eigen::Array2d(0.5 * expectedParameters[0], 0);
        firstMoment = 0.9 * firstMoment + 0.1 * gradient;
        secondMoment = 0.999 * secondMoment + 0.001 * gradient.square();
        expectedParameters -= (step <= 10 ? 0.1 : 0.05) * firstMoment / (1 - std::pow(0.9, step)) /
                              (secondMoment / (1 - std::pow(0.999, step))).sqrt();
    }
    ExpectNear(network.parameters[0], expectedParameters[0], 1e-4, "weight");
    ExpectNear(network.parameters[1],
               expectedParameters[1],
               1e-4,
               "bias, which is excluded from L2 regularisation");
}

FDD_TEST(TrainingConvergesIndependentlyOfThreadCount)
{
    Random random(3);
    const QuadrantDataset training(random, 6000);
    const QuadrantDataset validation(random, 2000);
    const auto trainNetwork = [&](uint32_t threadCount) {
        Network network("2 dense:16 batchnorm relu dense:2 softmax");
        Random weightRandom(4);
        network.InitialiseWeights(weightRandom);
        TrainNetwork(network,
                     training.GetLabelledSet(),
                     validation.GetLabelledSet(),
                     {{.batchSize = 600, .learningRate = 0.03}, ComputeCrossEntropy, 15},
                     {5, threadCount});
        return network;
    };
    const Network network = trainNetwork(1);
    ExpectWithin(
        EvaluateNetwork(network, validation.GetLabelledSet(), ComputeCrossEntropy, 1).accuracy,
        0.97,
        1,
        "accuracy");
    const Network multiThreadNetwork = trainNetwork(3);
    ExpectTrue(multiThreadNetwork.parameters == network.parameters &&
                   multiThreadNetwork.statistics == network.statistics,
               "three threads give the same network as one thread");
}

FDD_TEST(EarlyStoppingRestoresBestWeights)
{
    // The validation labels are inverted, so training soon increases the validation loss.
    Random random(6);
    const QuadrantDataset training(random, 1000);
    QuadrantDataset validation(random, 500);
    validation.targets = 1 - validation.targets.array();
    Network network("2 dense:16 tanh dense:2 softmax");
    network.InitialiseWeights(random);
    std::vector<double> losses;
    TrainNetwork(
        network,
        training.GetLabelledSet(),
        validation.GetLabelledSet(),
        {{.batchSize = 100, .learningRate = 0.01}, ComputeCrossEntropy, 100, 1, 3},
        {7, 1, [&](const EpochReport& report) { losses.push_back(report.validation.loss); }});
    const auto minLossIt = std::ranges::min_element(losses);
    ExpectEqual(losses.end() - minLossIt, 4, "validations from the minimum loss to the end");
    ExpectNear(EvaluateNetwork(network, validation.GetLabelledSet(), ComputeCrossEntropy, 1).loss,
               *minLossIt,
               1e-6,
               "validation loss of the restored weights");
}

FDD_TEST(NetworkRejectsInvalidArchitecturesAndInputs)
{
    ExpectThrow("has the layer 'gelu'", [] { Network("3 dense:4 gelu"); });
    ExpectThrow("a width of the architecture is 0", [] { Network("3 dense:0"); });
    ExpectThrow("architecture", [] { Network("30000 dense:30000"); });
    ExpectThrow("takes 3 inputs, but was given 2",
                [] { Inference().Run(Network("3 dense:4"), FloatMatrix::Zero(2, 1)); });
}

} // namespace

} // namespace ns3::fddmimo::test
