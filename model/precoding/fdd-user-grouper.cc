// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-user-grouper.h"

#include "ns3/double.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <map>
#include <unsupported/Eigen/FFT>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(UserGrouper);
NS_OBJECT_ENSURE_REGISTERED(GivenGrouper);
NS_OBJECT_ENSURE_REGISTERED(ClusteredGrouper);

namespace
{

/// @return Each user's power on the DFT beams, as one unit-norm column per user.
RealMatrix
ComputeAngularSpectra(std::span<const UserStatistics> users)
{
    const Index antennaCount = users[0].covariance->rows();
    Eigen::FFT<double> fft;
    ComplexVector amplitudes(antennaCount);
    RealMatrix spectra = RealMatrix::Ones(antennaCount, std::ssize(users));
    for (Index k = 0; antennaCount > 1 && k < spectra.cols(); ++k)
    {
        if (k > 0 && users[k].covariance == users[k - 1].covariance)
        {
            spectra.col(k) = spectra.col(k - 1);
            continue;
        }
        spectra.col(k).setZero();
        for (const auto column : users[k].covariance->colwise())
        {
            fft.fwd(amplitudes.data(), column.data(), antennaCount);
            spectra.col(k) += amplitudes.cwiseAbs2();
        }
        spectra.col(k).normalize();
    }
    return spectra;
}

} // namespace

TypeId
UserGrouper::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::UserGrouper").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

double
UserGrouper::GetMergeThreshold() const
{
    return 0.5;
}

TypeId
GivenGrouper::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::GivenGrouper")
            .SetParent<UserGrouper>()
            .SetGroupName("FddMimo")
            .AddConstructor<GivenGrouper>()
            .AddAttribute(
                "MergeBelow",
                "Threshold for merging groups: the minimum fraction of a user's power that its "
                "group's outer precoder must capture. With 0, groups are never merged.",
                DoubleValue(0.1),
                Fixed(MakeDoubleAccessor(&GivenGrouper::m_mergeThreshold)),
                MakeDoubleChecker<double>(0, 1));
    return tid;
}

Partition
GivenGrouper::Group(std::span<const UserStatistics> users)
{
    std::map<std::optional<uint32_t>, std::vector<uint32_t>> usersByLabel;
    for (uint32_t k = 0; k < users.size(); ++k)
    {
        usersByLabel[users[k].label].push_back(k);
    }
    Partition partition;
    for (auto& [label, members] : usersByLabel)
    {
        partition.push_back(std::move(members));
    }
    return partition;
}

double
GivenGrouper::GetMergeThreshold() const
{
    return m_mergeThreshold;
}

TypeId
ClusteredGrouper::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::ClusteredGrouper")
            .SetParent<UserGrouper>()
            .SetGroupName("FddMimo")
            .AddConstructor<ClusteredGrouper>()
            .AddAttribute("Overlap",
                          "Cosine similarity of two users' angular power spectra above which they "
                          "are in the same group.",
                          DoubleValue(0.1),
                          Fixed(MakeDoubleAccessor(&ClusteredGrouper::m_overlapThreshold)),
                          MakeDoubleChecker<double>(0, 1));
    return tid;
}

Partition
ClusteredGrouper::Group(std::span<const UserStatistics> users)
{
    const RealMatrix spectra = ComputeAngularSpectra(users);
    std::vector<bool> isAssigned(users.size());
    Partition partition;
    for (uint32_t firstUser = 0; firstUser < users.size(); ++firstUser)
    {
        if (isAssigned[firstUser])
        {
            continue;
        }
        auto& members = partition.emplace_back(1, firstUser);
        for (size_t memberIndex = 0; memberIndex < members.size(); ++memberIndex)
        {
            for (uint32_t k = firstUser + 1; k < users.size(); ++k)
            {
                if (!isAssigned[k] &&
                    spectra.col(k).dot(spectra.col(members[memberIndex])) > m_overlapThreshold)
                {
                    isAssigned[k] = true;
                    members.push_back(k);
                }
            }
        }
    }
    return partition;
}

} // namespace ns3::fddmimo
