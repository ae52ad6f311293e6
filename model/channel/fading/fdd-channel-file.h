// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CHANNEL_FILE_H
#define FDD_CHANNEL_FILE_H

#include "ns3/fdd-matrix.h"
#include "ns3/fdd-npy-array.h"

namespace ns3::fddmimo
{

/// A memory-mapped .npy file of channels, with the axes of Sionna RT's cfr array.
class ChannelFile
{
  public:
    /// The axes of the array, in order.
    enum Axis : uint8_t
    {
        USERS,          ///< Users (downlink receivers)
        USER_ANTENNAS,  ///< Antennas of each user
        BASE_STATIONS,  ///< Base stations (downlink transmitters)
        ARRAY_ANTENNAS, ///< Antennas of each base station array
        TIMES,          ///< Uniformly spaced time samples, starting at time 0
        FREQUENCIES,    ///< Centre frequencies of equal-width intervals of the band
    };

    /**
     * @return The file at `path`. The two most recently loaded files are cached; any other is
     *     scanned once. Throws InvalidSetting if the shape is invalid or an entry is not finite.
     */
    static std::shared_ptr<const ChannelFile> OpenCached(const std::string& path);

    /// Map and validate the file at `path`. Prefer OpenCached(), which avoids repeated scans.
    explicit ChannelFile(const std::string& path);

    /// @return The length of an axis.
    Index GetAxisLength(Axis axis) const;

    /// @return The mean of |H|^2 over the time samples from `begin` to `end` of a link. Sample k
    /// covers the interval from k to k + 1, and 0 <= begin < end <= the number of times.
    double GetMeanPower(Index baseStation, Index user, double begin, double end) const;

    /// @return The mean correlation (real part) of adjacent times in a link's first `timeCount`
    /// samples.
    double GetTimeCorrelation(Index baseStation, Index user, Index timeCount) const;

    /// @return The correlation (real part) of adjacent frequencies, over `timeCount` samples from a
    /// link's first nonzero one.
    double GetFrequencyCorrelation(Index baseStation, Index user, Index timeCount) const;

    /**
     * @return The file's path and the length of each named axis, so that the axis order can be
     *     verified.
     */
    std::string DescribeAxes() const;

    /**
     * Add `weight` times one sample of a link (user antennas x array antennas, in file order) to
     * `sum`.
     */
    void AddSample(Index baseStation,
                   Index user,
                   Index timeIndex,
                   Index frequencyIndex,
                   double weight,
                   ComplexMatrix& sum) const;

    /// @return The underlying array.
    const NpyArray& GetArray() const;

  private:
    /// Sums over all time samples of a link before an index.
    struct CumulativeSums
    {
        double power{0}; ///< Sum of the mean of |H|^2
        /// Sum of 1 - the correlation with the previous time sample
        double timeDecorrelation{0};
        /// Sum of the mean of |difference between adjacent frequencies|^2
        double frequencyDifference{0};
    };

    /// @return The sums of a link for each index from 0 to the number of times.
    std::vector<CumulativeSums> ComputeCumulativeSums(Index baseStation, Index user) const;

    /// @return The stored result of ComputeCumulativeSums() for a link.
    const std::vector<CumulativeSums>& GetCumulativeSums(Index baseStation, Index user) const;

    NpyArray m_array; ///< Memory-mapped contents of the file
    /// Cumulative sums of each link, at index user * base station count + base station
    std::vector<std::vector<CumulativeSums>> m_cumulativeSums;
};

} // namespace ns3::fddmimo

#endif // FDD_CHANNEL_FILE_H
