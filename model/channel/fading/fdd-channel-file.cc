// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-channel-file.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <filesystem>
#include <format>

namespace ns3::fddmimo
{

namespace
{

/// @return How to convert an array that is real or has the wrong number of axes.
std::string
SuggestConversion(const NpyArray& array)
{
    const std::vector<int64_t>& shape = array.GetShape();
    if (!array.IsComplex())
    {
        return "if an axis holds the real and imaginary parts, combine them, as in h[..., 0] + 1j "
               "* h[..., 1]";
    }
    if (shape.size() == 7)
    {
        return "if the first axis is Sionna PHY's batch axis, save one example: numpy.save(path, "
               "h[0])";
    }
    return shape.size() == 4
               ? "for DeepMIMO's users x user antennas x array antennas x frequencies, save h[:, "
                 ":, None, :, None, :]"
               : "use numpy.reshape and numpy.transpose, with a length of 1 for each missing axis";
}

} // namespace

std::shared_ptr<const ChannelFile>
ChannelFile::OpenCached(const std::string& path)
{
    // Each run of a sweep reopens the file, so cache the two most recent files, one per band.
    static std::vector<std::pair<std::string, std::shared_ptr<const ChannelFile>>> fileCache;
    std::error_code error;
    const std::string key =
        Concatenate(std::filesystem::absolute(path, error),
                    " ",
                    std::filesystem::file_size(path, error),
                    " ",
                    std::filesystem::last_write_time(path, error).time_since_epoch().count());
    for (const auto& [cachedKey, file] : fileCache)
    {
        if (cachedKey == key)
        {
            return file;
        }
    }
    const auto file = std::make_shared<ChannelFile>(path);
    fileCache.emplace(fileCache.begin(), key, file);
    fileCache.resize(std::min<size_t>(fileCache.size(), 2));
    return file;
}

ChannelFile::ChannelFile(const std::string& path)
    : m_array(path)
{
    Require(m_array.IsComplex() && m_array.GetShape().size() == 6,
            m_array.GetDescription(),
            " must be complex, with the axes users x user antennas x base stations x array "
            "antennas x times x frequencies; ",
            SuggestConversion(m_array));
    const auto checkAxisLength = [&](Axis axis, const char* name, double maxLength) {
        RequireInRange(Concatenate("the number of ", name, " in ", m_array.GetDescription()),
                       static_cast<double>(GetAxisLength(axis)),
                       1,
                       maxLength);
    };
    checkAxisLength(USERS, "users", MAX_USERS);
    checkAxisLength(USER_ANTENNAS, "user antennas", 64);
    checkAxisLength(BASE_STATIONS, "base stations", 254);
    checkAxisLength(ARRAY_ANTENNAS, "array antennas", MAX_ANTENNAS);
    checkAxisLength(FREQUENCIES, "frequencies", 65536);
    RequireInRange("the number of entries in " + m_array.GetDescription(),
                   static_cast<double>(m_array.GetEntryCount()),
                   1,
                   1e10);

    RequireInRange("users x base stations x times in " + m_array.GetDescription(),
                   static_cast<double>(GetAxisLength(USERS) * GetAxisLength(BASE_STATIONS) *
                                       GetAxisLength(TIMES)),
                   1,
                   1e8);

    double power = 0;
    for (Index user = 0; user < GetAxisLength(USERS); ++user)
    {
        for (Index baseStation = 0; baseStation < GetAxisLength(BASE_STATIONS); ++baseStation)
        {
            power += m_cumulativeSums.emplace_back(ComputeCumulativeSums(baseStation, user))
                         .back()
                         .power;
            Require(std::isfinite(power),
                    m_array.GetDescription(),
                    " is not finite between user ",
                    user,
                    " and base station ",
                    baseStation);
        }
    }
    Require(power > 0, m_array.GetDescription(), " contains only zeros");
}

std::vector<ChannelFile::CumulativeSums>
ChannelFile::ComputeCumulativeSums(Index baseStation, Index user) const
{
    const std::vector<int64_t>& strides = m_array.GetStrides();
    const Index timeCount = GetAxisLength(TIMES);
    const Index frequencyCount = GetAxisLength(FREQUENCIES);
    const Index antennaPairCount = GetAxisLength(USER_ANTENNAS) * GetAxisLength(ARRAY_ANTENNAS);
    std::vector<CumulativeSums> sums(timeCount + 1);
    std::vector<Complex> previousEntries(frequencyCount);
    for (Index antennaPair = 0; antennaPair < antennaPairCount; ++antennaPair)
    {
        const int64_t baseOffset =
            user * strides[USERS] + baseStation * strides[BASE_STATIONS] +
            antennaPair / GetAxisLength(ARRAY_ANTENNAS) * strides[USER_ANTENNAS] +
            antennaPair % GetAxisLength(ARRAY_ANTENNAS) * strides[ARRAY_ANTENNAS];
        for (Index time = 0; time < timeCount; ++time)
        {
            CumulativeSums& sample = sums[time + 1];
            for (Index k = 0; k < frequencyCount; ++k)
            {
                const Complex entry =
                    m_array.GetEntry(baseOffset + time * strides[TIMES] + k * strides[FREQUENCIES]);
                sample.power += std::norm(entry);
                sample.timeDecorrelation += time > 0 ? std::norm(entry - previousEntries[k]) : 0;
                sample.frequencyDifference += k > 0 ? std::norm(entry - previousEntries[k - 1]) : 0;
                previousEntries[k] = entry;
            }
        }
    }
    m_array.ReleasePages();

    // |a - b|^2 is (1 - correlation) x (|a|^2 + |b|^2).
    double previousPower = 0;
    for (Index time = 0; time < timeCount; ++time)
    {
        const auto [power, timeDifference, frequencyDifference] = sums[time + 1];
        const CumulativeSums& previousSums = sums[time];
        sums[time + 1] = {
            previousSums.power + power / static_cast<double>(antennaPairCount * frequencyCount),
            previousSums.timeDecorrelation +
                (timeDifference > 0 ? timeDifference / (power + previousPower) : 0),
            previousSums.frequencyDifference +
                frequencyDifference /
                    static_cast<double>(antennaPairCount * std::max<Index>(frequencyCount - 1, 1))};
        previousPower = power;
    }
    return sums;
}

Index
ChannelFile::GetAxisLength(Axis axis) const
{
    return m_array.GetShape()[axis];
}

const std::vector<ChannelFile::CumulativeSums>&
ChannelFile::GetCumulativeSums(Index baseStation, Index user) const
{
    return m_cumulativeSums.at(user * GetAxisLength(BASE_STATIONS) + baseStation);
}

double
ChannelFile::GetMeanPower(Index baseStation, Index user, double begin, double end) const
{
    const std::vector<CumulativeSums>& sums = GetCumulativeSums(baseStation, user);
    const auto interpolateSum = [&](double position) {
        const auto index = std::min(static_cast<size_t>(position), sums.size() - 2);
        return std::lerp(sums[index].power,
                         sums[index + 1].power,
                         position - static_cast<double>(index));
    };
    // A smaller difference between two sums is rounding error.
    constexpr double RELATIVE_RESOLUTION = 1e-15;
    const double endSum = interpolateSum(end);
    return std::max(endSum - interpolateSum(begin), RELATIVE_RESOLUTION * endSum) / (end - begin);
}

double
ChannelFile::GetTimeCorrelation(Index baseStation, Index user, Index timeCount) const
{
    const Index sampleCount = std::min(timeCount, GetAxisLength(TIMES));
    return 1 - GetCumulativeSums(baseStation, user)[sampleCount].timeDecorrelation /
                   static_cast<double>(std::max<Index>(sampleCount - 1, 1));
}

double
ChannelFile::GetFrequencyCorrelation(Index baseStation, Index user, Index timeCount) const
{
    const std::vector<CumulativeSums>& sums = GetCumulativeSums(baseStation, user);
    const Index zeroCount =
        std::ranges::upper_bound(sums, 0.0, {}, &CumulativeSums::power) - sums.begin() - 1;
    const CumulativeSums& sum = sums[std::min(zeroCount + timeCount, GetAxisLength(TIMES))];
    return sum.power > 0 ? 1 - sum.frequencyDifference / (2 * sum.power) : 1;
}

std::string
ChannelFile::DescribeAxes() const
{
    return std::format(
        "{} is read as users: {}, user antennas: {}, base stations: {}, array antennas: {}, times: "
        "{}, frequencies: {}{}",
        m_array.GetDescription(),
        GetAxisLength(USERS),
        GetAxisLength(USER_ANTENNAS),
        GetAxisLength(BASE_STATIONS),
        GetAxisLength(ARRAY_ANTENNAS),
        GetAxisLength(TIMES),
        GetAxisLength(FREQUENCIES),
        GetAxisLength(USER_ANTENNAS) > GetAxisLength(ARRAY_ANTENNAS)
            ? ". If the base stations' axes come first, save h.transpose(2, 3, 0, 1, 4, 5)"
            : "");
}

void
ChannelFile::AddSample(Index baseStation,
                       Index user,
                       Index timeIndex,
                       Index frequencyIndex,
                       double weight,
                       ComplexMatrix& sum) const
{
    const std::vector<int64_t>& strides = m_array.GetStrides();
    const int64_t baseOffset = user * strides[USERS] + baseStation * strides[BASE_STATIONS] +
                               timeIndex * strides[TIMES] + frequencyIndex * strides[FREQUENCIES];
    for (Index antenna = 0; antenna < sum.cols(); ++antenna)
    {
        for (Index row = 0; row < sum.rows(); ++row)
        {
            sum(row, antenna) +=
                weight * m_array.GetEntry(baseOffset + row * strides[USER_ANTENNAS] +
                                          antenna * strides[ARRAY_ANTENNAS]);
        }
    }
}

const NpyArray&
ChannelFile::GetArray() const
{
    return m_array;
}

} // namespace ns3::fddmimo
