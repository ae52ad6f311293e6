// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-link-table.h"

#include "ns3/fdd-local-mean-loss.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <numbers>
#include <utility>

namespace ns3::fddmimo
{

double
GetSectorBiasDb(const MobilityModel& site, const MobilityModel& user, double bearing)
{
    const Vector displacement = user.GetPosition() - site.GetPosition();
    return 1e-6 * std::cos(std::atan2(displacement.y, displacement.x) - bearing);
}

LinkTable::LinkTable(Settings settings)
    : m_settings(std::move(settings)),
      m_fadingLossModel(m_settings.fading->Start(m_settings.frequencies[0], ~m_settings.seed)),
      m_fadingRevision(m_settings.fading->GetRevision())
{
}

RadioId
LinkTable::AddRadio(const Radio& radio)
{
    m_radios.push_back({radio});
    const bool hadConfigChanged = m_hasConfigChanged;
    UpdateRadioConfig(m_radios.size() - 1, radio);
    m_hasConfigChanged = hadConfigChanged;
    return m_radios.size() - 1;
}

void
LinkTable::UpdateRadioConfig(RadioId id, const Radio& radio)
{
    constexpr double THERMAL_NOISE_DBM_PER_HZ = -174;
    radio.array.Validate();
    RadioState& radioState = m_radios[id];
    const bool hasArrayChanged = std::exchange(radioState.radio, radio).array != radio.array;
    radioState.txPower = FromDbm(radio.powerDbm);
    radioState.noisePower =
        FromDbm(THERMAL_NOISE_DBM_PER_HZ + radio.noiseFigureDb) * m_settings.bandwidth;
    for (const std::optional<LinkId> link : radioState.links)
    {
        if (link && hasArrayChanged)
        {
            Require(!m_links[*link].pins.sector,
                    "the Bearing of a base station with pinned groups cannot change");
            CreateFading(m_links[*link]);
        }
    }
    m_hasConfigChanged = true;
}

LinkId
LinkTable::ConnectLink(RadioId txNode, RadioId rxNode, const LinkPins& pins)
{
    RequireInRange("the pinned SNR (snr)", pins.snrDb.value_or(0), -100, 100, " dB");
    Link& link = GetOrCreateLink(txNode, rxNode);
    link.isInterferenceOnly = link.isWeakInterferer = false;
    link.pins = pins;
    m_unrankedRxNodes.insert(rxNode);
    CreateFading(link);
    if (const auto localMeanLoss = DynamicCast<LocalMeanLossModel>(m_fadingLossModel);
        localMeanLoss && !pins.snrDb && !m_settings.pathLoss)
    {
        localMeanLoss->RequirePathLoss(link.path->site, link.path->user);
    }
    UpdatePathGain(link);
    UpdateMeanFadingGain(link);
    return link.id;
}

double
LinkTable::GetPathGain(LinkId link) const
{
    const std::optional<Cascade>& cascade = m_links[link].cascade;
    return cascade ? m_links[cascade->directLink].pathGain + GetRepeaterPathGain(*cascade)
                   : m_links[link].pathGain;
}

double
LinkTable::GetRsrpGain(LinkId link) const
{
    const std::optional<Cascade>& cascade = m_links[link].cascade;
    return cascade
               ? GetRsrpGain(cascade->directLink) + GetRepeaterPathGain(*cascade) *
                                                        m_links[cascade->donorLink].meanFadingGain *
                                                        m_links[cascade->accessLink].meanFadingGain
               : m_links[link].pathGain * m_links[link].meanFadingGain;
}

void
LinkTable::DisconnectLink(LinkId link)
{
    const std::optional<Cascade>& cascade = m_links[link].cascade;
    Link& linkState = m_links[cascade ? cascade->directLink : link];
    linkState.isInterferenceOnly = linkState.isWeakInterferer = true;
    linkState.pins = {};
    CreateFading(linkState);
    m_unrankedRxNodes.insert(linkState.rxNode);
}

void
LinkTable::RegisterTxNode(RadioId txNode)
{
    m_hasConfigChanged |= m_txNodes.insert(txNode).second;
}

void
LinkTable::SuspendRxNode(RadioId rxNode)
{
    for (const RadioId txNode : m_txNodes)
    {
        if (const auto& links = m_radios[txNode].links; rxNode < links.size() && links[rxNode])
        {
            DisconnectLink(*links[rxNode]);
        }
    }
    m_rxNodes.erase(rxNode);
}

void
LinkTable::MeasureRsrps(RadioId rxNode, double errorStdDevDb, std::vector<double>& rsrps)
{
    rsrps.assign(*m_txNodes.rbegin() + 1, 0);
    for (const RadioId txNode : m_txNodes)
    {
        if (txNode == rxNode)
        {
            continue;
        }
        Link& link = GetOrCreateLink(txNode, rxNode);
        UpdatePathGain(link);
        UpdateMeanFadingGain(link);
        Random random(DeriveSeed(~link.path->seed, Simulator::Now().GetTimeStep()));
        const double measurementErrorDb =
            errorStdDevDb * std::numbers::sqrt2 * random.Gaussian().real();

        const RadioState& txRadio = m_radios[txNode];
        rsrps[txNode] = txRadio.txPower * link.pathGain * link.meanFadingGain *
                        FromDb(measurementErrorDb + GetSectorBiasDb(*link.path->site,
                                                                    *link.path->user,
                                                                    txRadio.radio.array.bearing));
    }
}

LinkTable::Link&
LinkTable::GetOrCreateLink(RadioId txNode, RadioId rxNode)
{
    RegisterTxNode(txNode);
    if (m_rxNodes.insert(rxNode).second)
    {
        m_unrankedRxNodes.insert(rxNode);
    }
    auto& links = m_radios[txNode].links;
    links.resize(m_radios.size());
    if (!links[rxNode])
    {
        const auto id = static_cast<LinkId>(m_links.size());
        links[rxNode] = id;
        Path& path =
            GetOrCreatePath(m_radios[txNode].radio.mobility, m_radios[rxNode].radio.mobility);
        m_links.push_back({{.id = id, .isInterferenceOnly = true, .isWeakInterferer = true},
                           {},
                           txNode,
                           rxNode,
                           {},
                           &path});
    }
    return m_links[*links[rxNode]];
}

void
LinkTable::UpdateLinks(uint64_t slot, uint32_t updatePeriodSlots, double weakInterferenceFraction)
{
    if (std::exchange(m_fadingRevision, m_settings.fading->GetRevision()) !=
        m_settings.fading->GetRevision())
    {
        m_fadingLossModel = m_settings.fading->Start(m_settings.frequencies[0], ~m_settings.seed);
        std::ranges::for_each(m_links, std::bind_front(&LinkTable::CreateFading, this));
        m_hasConfigChanged = true;
    }

    // Rounding in ns-3's mobility models depends on when they are queried, so query all of them in
    // every slot.
    for (const RadioState& radioState : m_radios)
    {
        radioState.radio.mobility->GetPosition();
    }

    // All links are updated at the same times, so that a random loss model produces the same values
    // for every scheme.
    constexpr uint64_t UPDATES_PER_RANKING = 10;
    const bool shouldRankAll =
        m_hasConfigChanged || slot % (updatePeriodSlots * UPDATES_PER_RANKING) == 0;
    const bool shouldUpdateGains = shouldRankAll || slot % updatePeriodSlots == 0 ||
                                   DynamicCast<LocalMeanLossModel>(m_fadingLossModel);
    for (auto rxNodeIt = m_rxNodes.begin();
         (shouldUpdateGains || !m_unrankedRxNodes.empty()) && rxNodeIt != m_rxNodes.end();
         ++rxNodeIt)
    {
        const bool shouldRank = shouldRankAll || m_unrankedRxNodes.contains(*rxNodeIt);
        for (const RadioId txNode : m_txNodes)
        {
            if (txNode == *rxNodeIt || !(shouldRank || shouldUpdateGains))
            {
                continue;
            }
            const auto& links = m_radios[txNode].links;
            Link& link = *rxNodeIt < links.size() && links[*rxNodeIt]
                             ? m_links[*links[*rxNodeIt]]
                             : GetOrCreateLink(txNode, *rxNodeIt);
            link.meanGainDisplacement =
                m_hasConfigChanged ? std::nullopt : link.meanGainDisplacement;
            if (shouldRank || !link.isWeakInterferer)
            {
                UpdatePathGain(link);
            }
            if (!link.isInterferenceOnly)
            {
                UpdateMeanFadingGain(link);
            }
        }
        if (shouldRank)
        {
            RankInterferers(*rxNodeIt, weakInterferenceFraction);
        }
    }
    m_hasConfigChanged = false;
    m_unrankedRxNodes.clear();
}

void
LinkTable::UpdateMeanFadingGain(Link& link)
{
    // The rays are nearly constant over a few metres, and generating them costs more than many
    // slots.
    const Vector displacement = link.path->user->GetPosition() - link.path->site->GetPosition();
    if (!link.meanGainDisplacement || CalculateDistance(displacement, *link.meanGainDisplacement) >
                                          std::max(5.0, displacement.GetLength() / 20))
    {
        link.meanFadingGain =
            m_settings.fading->GetMeanGain(MakeLinkSetup(m_radios[link.txNode].radio,
                                                         m_radios[link.rxNode].radio,
                                                         Direction::DOWNLINK));
        link.meanGainDisplacement = displacement;
    }
}

void
LinkTable::RankInterferers(RadioId rxNode, double weakInterferenceFraction)
{
    const RadioState& rxRadio = m_radios[rxNode];
    std::vector<std::pair<double, LinkId>> interferers;
    double totalPower = rxRadio.noisePower;
    for (const RadioId txNode : m_txNodes)
    {
        if (txNode == rxNode || !GetLinkGain(txNode, rxNode).isInterferenceOnly)
        {
            continue;
        }
        Link& link = m_links[GetLinkGain(txNode, rxNode).id];
        UpdateMeanFadingGain(link);
        totalPower +=
            interferers
                .emplace_back(m_radios[txNode].txPower * link.pathGain * link.meanFadingGain,
                              link.id)
                .first;
    }

    constexpr size_t MIN_STRONG_INTERFERER_COUNT = 4;
    std::ranges::sort(interferers);
    double cumulativePower = 0;
    for (size_t rank = 0; rank < interferers.size(); ++rank)
    {
        Link& link = m_links[interferers[rank].second];
        cumulativePower += interferers[rank].first;
        link.isWeakInterferer = !m_hasScaledFading &&
                                cumulativePower < weakInterferenceFraction * totalPower &&
                                rank + MIN_STRONG_INTERFERER_COUNT < interferers.size();

        // Release the fading of a weak interferer, or mobile users would accumulate that of every
        // cell. The release is delayed because recreating the fading is expensive.
        constexpr uint32_t FADING_RETENTION_RANKINGS = 10;
        link.weakRankingCount = link.isWeakInterferer ? link.weakRankingCount + 1 : 0;
        if (link.isWeakInterferer ? link.weakRankingCount == FADING_RETENTION_RANKINGS
                                  : !link.bands[0].fading)
        {
            CreateFading(link);
        }
    }
}

LinkTable::Path&
LinkTable::GetOrCreatePath(Ptr<MobilityModel> site, Ptr<MobilityModel> user)
{
    const auto getMobilityIndex = [this](Ptr<MobilityModel> mobility) {
        return m_mobilityIndices.try_emplace(mobility, m_mobilityIndices.size()).first->second;
    };
    const std::array mobilityIndices{getMobilityIndex(site), getMobilityIndex(user)};
    Path& path = m_paths[mobilityIndices];
    if (!path.site)
    {
        path.site =
            m_settings.wrapAround ? CreateNearestImage(site, user, *m_settings.wrapAround) : site;
        path.user = user;
        path.seed = DeriveSeed(DeriveSeed(m_settings.seed, mobilityIndices[0]), mobilityIndices[1]);
    }
    return path;
}

double
LinkTable::ComputePathGain(Path& path, double txPowerDbm) const
{
    if (path.updateTime == Simulator::Now())
    {
        return path.gain;
    }
    const PropagationLossModel& model =
        m_settings.pathLoss ? *m_settings.pathLoss : *m_fadingLossModel;
    if (!path.updateTime)
    {
        // ns-3's 3GPP models redraw a link's shadowing on their second call, and cache it
        // afterwards.
        model.CalcRxPower(txPowerDbm, path.site, path.user);
    }
    if (m_fadingLossModel && m_settings.pathLoss)
    {
        // The fading depends on the LOS states that its associated loss model updates.
        m_fadingLossModel->CalcRxPower(txPowerDbm, path.site, path.user);
    }

    // Limit the gain to 1. Formulas in log(distance) return infinity or NaN at a distance of 0.
    const double gainDb = model.CalcRxPower(txPowerDbm, path.site, path.user) - txPowerDbm;
    Require(!std::isnan(gainDb) || path.site->GetDistanceFrom(path.user) == 0,
            "Medium::PathLoss returned NaN for a user at ",
            path.user->GetPosition());
    path.updateTime = Simulator::Now();
    return path.gain = gainDb < 0 ? FromDb(std::max(gainDb, -400.0)) : 1;
}

void
LinkTable::UpdatePathGain(Link& link) const
{
    const RadioState& txRadio = m_radios[link.txNode];
    link.pathGain = ComputePathGain(*link.path, txRadio.radio.powerDbm);
    if (link.pins.snrDb)
    {
        link.pathGain =
            FromDb(*link.pins.snrDb) * m_radios[link.rxNode].noisePower / txRadio.txPower;
    }
    if (const auto localMeanLoss = link.pins.snrDb || m_settings.pathLoss
                                       ? DynamicCast<LocalMeanLossModel>(m_fadingLossModel)
                                       : nullptr)
    {
        link.pathGain *= localMeanLoss->GetRelativeGain(link.path->site, link.path->user);
    }
    link.pathGain *= link.powerScale;
}

LinkSetup
LinkTable::MakeLinkSetup(const Radio& txNode, const Radio& rxNode, Direction direction)
{
    const Path& path = GetOrCreatePath(txNode.mobility, rxNode.mobility);
    LinkSetup setup{.arrayEnd = path.site,
                    .userEnd = path.user,
                    .array = txNode.array,
                    .userAntennas = rxNode.array.antennas,
                    .frequencyHz = m_settings.frequencies[std::to_underlying(direction)],
                    .pinnedSector = {},
                    .seed = DeriveSeed(path.seed, static_cast<uint64_t>(direction)),
                    .bandwidthHz = m_settings.bandwidth,
                    .pathSeed = path.seed,
                    .uplink = direction == Direction::UPLINK,
                    .startSeed = ~m_settings.seed};
    setup.array.spacing *= setup.frequencyHz / m_settings.frequencies[0];
    return setup;
}

double
LinkTable::GetCouplingGain(const Radio& txNode, const Radio& rxNode)
{
    return ComputePathGain(GetOrCreatePath(txNode.mobility, rxNode.mobility), txNode.powerDbm) *
           m_settings.fading->GetMeanGain(MakeLinkSetup(txNode, rxNode, Direction::DOWNLINK));
}

double
LinkTable::GetDistance(Ptr<MobilityModel> site, Ptr<MobilityModel> user)
{
    return (m_settings.wrapAround ? GetOrCreatePath(site, user).site : site)->GetDistanceFrom(user);
}

double
LinkTable::GetMeanSnr(LinkId link, Direction direction) const
{
    const Link& linkState = m_links[link];
    const bool isDownlink = direction == Direction::DOWNLINK;
    return GetPathGain(link) * m_radios[isDownlink ? linkState.txNode : linkState.rxNode].txPower /
           m_radios[isDownlink ? linkState.rxNode : linkState.txNode].noisePower;
}

bool
LinkTable::HasInterferers(LinkId link) const
{
    return m_txNodes.size() > 1 + m_txNodes.count(m_links[link].rxNode);
}

double
LinkTable::GetFullLoadInterference(LinkId link) const
{
    const RadioId rxNode = m_links[link].rxNode;
    double power = 0;
    for (const RadioId txNode : m_txNodes)
    {
        if (txNode != rxNode && GetLinkGain(txNode, rxNode).isInterferenceOnly)
        {
            const LinkGain& interferer = GetLinkGain(txNode, rxNode);
            power += m_radios[txNode].txPower * interferer.pathGain * interferer.meanFadingGain;
        }
    }
    return power / m_radios[rxNode].noisePower;
}

} // namespace ns3::fddmimo
