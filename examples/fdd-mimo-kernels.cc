// SPDX-License-Identifier: GPL-2.0-only

// Benchmarks each optimised kernel against a reference implementation. A kernel that is not faster
// by a third should be removed.

#include "ns3/fdd-mode-tracker.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-results.h"
#include "ns3/fdd-small-products.h"

#include <ctime>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// @return The CPU time of one call of `kernel` in ns, as the minimum over five batches.
double
MeasureCallNanoseconds(const std::function<void()>& kernel)
{
    constexpr int CALL_COUNT = 2000;
    double minNanoseconds = std::numeric_limits<double>::infinity();
    for (int batch = 0; batch < 5; ++batch)
    {
        const std::clock_t start = std::clock();
        for (int call = 0; call < CALL_COUNT; ++call)
        {
            kernel();
        }
        minNanoseconds =
            std::min(minNanoseconds,
                     1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / CALL_COUNT);
    }
    return minNanoseconds;
}

void
AddRow(Results& results,
       const std::string& kernel,
       const std::string& size,
       double optimisedNs,
       double referenceNs)
{
    results.Add(ResultRow()
                    .SettingWord("kernel", kernel)
                    .SettingWord("size", size)
                    .Result("ours_ns", optimisedNs)
                    .Result("plain_ns", referenceNs)
                    .Result("ratio", referenceNs / optimisedNs));
}

/**
 * Benchmark the matrix products against the faster of Eigen's blocked and lazy products, at typical
 * per-slot sizes.
 */
void
BenchmarkProducts(Results& results)
{
    Random random(1);
    for (const auto& [rowCount, innerSize, columnCount] :
         {std::array<Index, 3>{10, 5, 5}, {64, 10, 5}, {64, 32, 12}, {256, 40, 20}})
    {
        const ComplexMatrix a = GaussianMatrix(random, rowCount, innerSize);
        const ComplexMatrix b = GaussianMatrix(random, innerSize, columnCount);
        const ComplexVector x = GaussianMatrix(random, rowCount, 1);
        ComplexMatrix ab(rowCount, columnCount);
        ComplexVector ax(innerSize);
        AddRow(results,
               "product",
               Concatenate(rowCount, "x", innerSize, "x", columnCount),
               MeasureCallNanoseconds([&] { Multiply(a, b, ab); }),
               std::min(MeasureCallNanoseconds([&] { ab.noalias() = a * b; }),
                        MeasureCallNanoseconds([&] { ab = a.lazyProduct(b); })));
        AddRow(results,
               "transposed-product",
               Concatenate(rowCount, "x", innerSize),
               MeasureCallNanoseconds([&] { MultiplyTransposed(a, x, ax); }),
               std::min(MeasureCallNanoseconds([&] { ax.noalias() = a.transpose() * x; }),
                        MeasureCallNanoseconds([&] { ax = a.transpose().lazyProduct(x); })));
    }
}

/**
 * Benchmark the predictor's weight cache: five recurring CSI ages (hits) against unique ages
 * (misses).
 */
void
BenchmarkWeightTable(Results& results)
{
    const TemporalModel& model = TemporalModel::Get(0.03);
    double callCount = 0;
    AddRow(results,
           "weight-table",
           "5 ages",
           MeasureCallNanoseconds([&] { model.At(std::fmod(++callCount, 5) / 5); }),
           MeasureCallNanoseconds([&] { model.At(++callCount * 1e-5); }));
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] {
        Flags flags(__FILE__,
                    "Benchmarks each optimised kernel against a reference implementation.");
        Results::AddFlags(flags);
        Results results(flags.Parse(argc, argv)[0]);
        BenchmarkProducts(results);
        BenchmarkWeightTable(results);
        results.Finish({{"ratio", "speed-up over the reference", "", true}});
    });
}
