// SPDX-License-Identifier: GPL-2.0-only

// libFuzzer target for all file and report parsers. The first input byte selects the parser.

#include "ns3/constant-position-mobility-model.h"
#include "ns3/fdd-channel-file.h"
#include "ns3/fdd-channel-samples.h"
#include "ns3/fdd-file-fading.h"
#include "ns3/fdd-network.h"
#include "ns3/fdd-npy.h"
#include "ns3/fdd-ns2-trace.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-type-two-codebook.h"
#include "ns3/fdd-weight-file.h"
#include "ns3/string.h"

#include <fstream>
#include <span>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

using Bytes = std::span<const uint8_t>;

/// Abort if `condition` is false, so that the fuzzer reports the violated parser invariant.
void
AssertInvariant(bool condition)
{
    if (!condition)
    {
        std::abort();
    }
}

/// Write `bytes` to a file in the working directory. @return The path of the file.
std::string
WriteInputFile(Bytes bytes, bool prependHeaderLength = false)
{
    std::ofstream file("input", std::ios::binary);
    if (prependHeaderLength)
    {
        // The JSON header ends at the first zero byte, so a mutation does not have to update the
        // length field.
        const auto* headerEnd = std::find(bytes.data(), bytes.data() + bytes.size(), 0);
        const uint64_t headerLength = headerEnd - bytes.data();
        file.write(reinterpret_cast<const char*>(&headerLength), sizeof(headerLength));
        file.write(reinterpret_cast<const char*>(bytes.data()),
                   static_cast<std::streamsize>(headerLength));
        bytes = bytes.last(bytes.size() - std::min(headerLength + 1, bytes.size()));
    }
    file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    return "input";
}

void
RunStoredNetwork(const std::string& path)
{
    const Network network = WeightFile::Load(path).GetNetwork();
    Inference().Run(network, FloatMatrix::Ones(network.GetInputCount(), 2));
}

/// Open a channel file, and evaluate its first link at and between its sample times.
void
ReplayChannel(const std::string& path)
{
    const ChannelFile file(path);
    const auto fading = CreateObjectWithAttributes<FileFading>("Path", StringValue(path));
    fading->Start(2e9, 1);
    const Ptr<MobilityModel> mobility = CreateObject<ConstantPositionMobilityModel>();
    LinkSetup setup{mobility,
                    mobility,
                    {static_cast<uint32_t>(file.GetAxisLength(ChannelFile::ARRAY_ANTENNAS))},
                    static_cast<uint32_t>(file.GetAxisLength(ChannelFile::USER_ANTENNAS)),
                    2e9,
                    {}};
    for (const bool isUplink : {false, true})
    {
        setup.uplink = isUplink;
        const std::unique_ptr<FadingLink> link = fading->CreateLink(setup);
        SubbandChannels channels;
        for (const int microseconds : {0, 1000, 400})
        {
            link->Evaluate(MicroSeconds(microseconds), channels);
            AssertInvariant(std::ranges::all_of(channels, [](const ComplexMatrix& channel) {
                return channel.allFinite();
            }));
        }
    }
}

/**
 * Read an ns-2 trace, and check that its times increase strictly, as WaypointMobilityModel
 * requires.
 */
void
ReadTrace(const std::string& path)
{
    for (const Ns2Vehicle& vehicle : ReadNs2Vehicles(path))
    {
        AssertInvariant(std::ranges::adjacent_find(vehicle.waypoints,
                                                   std::greater_equal(),
                                                   &Waypoint::time) == vehicle.waypoints.end());
    }
}

void
ReadTypeTwo(Bytes bytes)
{
    BitVector bits;
    for (const uint8_t byte : bytes)
    {
        bits.Append(byte, 8);
    }
    BitReader settingsReader(bits);
    const uint32_t subbandCount = settingsReader.Next(6);
    const uint32_t parameterCombination = 1 + settingsReader.Next(3);
    const TypeTwoCodebook codebook(settingsReader.Next(1) == 0 ? ArrayLayout{8, 2, 2}
                                                               : ArrayLayout{3, 2, 2},
                                   subbandCount,
                                   parameterCombination);
    BitVector report;
    report.Append(bits, 16, std::max<size_t>(bits.GetSize(), 16) - 16);
    const TypeTwoPmi pmi = codebook.DecodePmi(report);
    AssertInvariant(codebook.GetPrecoders(pmi).allFinite() &&
                    codebook.DecodePmi(codebook.EncodePmi(pmi)) == pmi);
}

} // namespace

extern "C" int
LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    if (size == 0)
    {
        return 0;
    }
    const Bytes bytes(data + 1, size - 1);
    try
    {
        switch (data[0])
        {
        case 'w':
        case 'j':
            RunStoredNetwork(WriteInputFile(bytes, data[0] == 'j'));
            break;
        case 'n':
            LoadNpy(WriteInputFile(bytes), 2);
            break;
        case 'c':
            ReplayChannel(WriteInputFile(bytes));
            break;
        case 's':
            AssertInvariant(SampleCovariance(LoadSamples(WriteInputFile(bytes), 1, 1)).allFinite());
            break;
        case 't':
            ReadTrace(WriteInputFile(bytes));
            break;

        default:
            ReadTypeTwo(bytes);
        }
    }
    catch (const InvalidSetting&)
    {
        return 0;
    }
    return 0;
}
