// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-radio-helper.h"

#include "fdd-defaults.h"

#include "ns3/double.h"
#include "ns3/fdd-cell-components.h"
#include "ns3/fdd-file-fading.h"
#include "ns3/fdd-onnx-feedback.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-serving-net-device.h"
#include "ns3/pointer.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/// LINKTYPE_ETHERNET of the pcap format. Its name in ns-3 changed in release 3.49.
constexpr auto PCAP_ETHERNET = static_cast<PcapHelper::DataLinkType>(1);

/// Throw InvalidSetting if `medium` replays an uplink channel file but UplinkFrequency is not set.
void
RequireUplinkFrequency(const Medium& medium)
{
    if (const auto fading = DynamicCast<FileFading>(medium.GetFading()))
    {
        StringValue uplinkPath;
        DoubleValue uplinkFrequency;
        fading->GetAttribute("UplinkPath", uplinkPath);
        medium.GetAttribute("UplinkFrequency", uplinkFrequency);
        Require(uplinkPath.Get().empty() || uplinkFrequency.Get() > 0,
                "the uplink channel file '",
                uplinkPath.Get(),
                "' needs its carrier frequency; set --carrier and --uplink-carrier in GHz, or "
                "Medium::Frequency and Medium::UplinkFrequency in Hz");
    }
}

} // namespace

RadioHelper::RadioHelper()
    : m_medium("ns3::fddmimo::Medium"),
      m_feedback("ns3::fddmimo::PredictiveFeedback"),
      m_statistics("ns3::fddmimo::MeasuredStatistics"),
      m_errorModel("ns3::fddmimo::LdpcErrorModel"),
      m_reportSettings("ns3::fddmimo::ReportSettings"),
      m_linkControl("ns3::fddmimo::LinkControl")
{
}

RadioHelper::~RadioHelper() = default;

void
RadioHelper::CheckType(const std::string& baseType, const std::string& type)
{
    const TypeId parent = TypeId::LookupByName(baseType);
    std::string subclassNames;
    for (uint16_t i = 0; i < TypeId::GetRegisteredN(); ++i)
    {
        const TypeId candidate = TypeId::GetRegistered(i);
        if (candidate.HasConstructor() && candidate.IsChildOf(parent))
        {
            if (candidate.GetName() == type)
            {
                return;
            }
            subclassNames += (subclassNames.empty() ? "" : ", ") + candidate.GetName();
        }
    }
    ThrowInvalidSetting("'",
                        type,
                        "' is not a constructible subclass of ",
                        baseType,
                        "; valid types are ",
                        subclassNames);
}

void
RadioHelper::SetFadingAttribute(const std::string& type,
                                const std::string& name,
                                const AttributeValue& value)
{
    if (!m_fading.IsTypeIdSet() || m_fading.GetTypeId().GetName() != type)
    {
        SetFading(type);
    }
    SetCheckedAttribute(m_fading, name, value);
}

void
RadioHelper::SetReportAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_reportSettings, name, value);
}

void
RadioHelper::SetLinkControlAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_linkControl, name, value);
}

void
RadioHelper::SetMediumAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_medium, name, value);
    // A model passed as an object replaces a model selected by type name.
    m_fading = name == "Fading" ? ObjectFactory() : m_fading;
    m_pathLoss = name == "PathLoss" ? ObjectFactory() : m_pathLoss;
}

void
RadioHelper::UseHataPathLoss()
{
    if (!GetChangedDefault("ns3::fddmimo::Medium::PathLoss"))
    {
        DoubleValue frequency;
        m_medium.Create()->GetAttribute("Frequency", frequency);
        SetPathLoss("ns3::OkumuraHataPropagationLossModel");
        SetUnlessChanged(m_pathLoss, "Frequency", frequency);
        SetUnlessChanged(m_pathLoss, "CitySize", StringValue("Medium"));
    }
}

Ptr<Medium>
RadioHelper::CreateMedium() const
{
    auto medium = m_medium.Create<Medium>();
    if (m_fading.IsTypeIdSet())
    {
        medium->SetAttribute("Fading", PointerValue(m_fading.Create()));
    }
    if (m_pathLoss.IsTypeIdSet())
    {
        medium->SetAttribute("PathLoss", PointerValue(m_pathLoss.Create()));
    }
    UintegerValue subbandCount;
    medium->GetAttribute("Subbands", subbandCount);
    if (const Ptr<FadingModel> fading = medium->GetFading();
        m_feedback.GetTypeId() == OnnxFeedback::GetTypeId() && subbandCount.Get() == 0 && fading &&
        fading->IsSelective() && !fading->GetSubbands())
    {
        // An ONNX model supports only the subband count that it was trained for.
        medium->SetAttribute(
            "Subbands",
            UintegerValue(m_feedback.Create<OnnxFeedback>()->GetSubbandCount().value_or(0)));
    }
    return medium;
}

void
RadioHelper::SetMedium(Ptr<Medium> medium)
{
    m_sharedMedium = medium;
}

Ptr<Medium>
RadioHelper::GetOrCreateMedium() const
{
    return m_sharedMedium ? StaticCast<Medium>(m_sharedMedium) : CreateMedium();
}

CellComponents
RadioHelper::CreateComponents() const
{
    // The medium is created first, so that its automatic streams do not depend on the schemes.
    CellComponents components;
    components.medium = GetOrCreateMedium();
    RequireUplinkFrequency(*components.medium);
    components.feedback = m_feedback.Create<FeedbackScheme>();
    components.statistics = m_statistics.Create<StatisticsEstimator>();
    components.reportSettings = m_reportSettings.Create<ReportSettings>();
    components.errorModel = m_errorModel.Create<BlockErrorModel>();
    components.linkControl = m_linkControl.Create<LinkControl>();
    return components;
}

void
RadioHelper::PinSnr(double snrDb)
{
    m_snrDb = snrDb;
}

int64_t
RadioHelper::AssignStreams(const NetDeviceContainer& devices, int64_t stream)
{
    int64_t nextStream = stream;
    std::vector<Ptr<ServingNetDevice>> servingDevices;
    std::vector<Ptr<Medium>> media;
    for (uint32_t i = 0; i < devices.GetN(); ++i)
    {
        if (auto servingDevice = DynamicCast<ServingNetDevice>(devices.Get(i)))
        {
            servingDevices.push_back(servingDevice);
            if (!std::ranges::contains(media, servingDevice->GetMedium()))
            {
                nextStream +=
                    media.emplace_back(servingDevice->GetMedium())->AssignStreams(nextStream);
            }
        }
    }
    for (const auto& servingDevice : servingDevices)
    {
        nextStream += servingDevice->AssignStreams(nextStream);
    }
    return nextStream - stream;
}

void
RadioHelper::EnablePcapInternal(std::string prefix,
                                Ptr<NetDevice> device,
                                bool promiscuous,
                                bool explicitFilename)
{
    // EnablePcapAll() passes every device of the simulation, including other device types.
    if (auto fddDevice = DynamicCast<FddNetDevice>(device))
    {
        PcapHelper pcap;
        const std::string name =
            explicitFilename ? prefix : pcap.GetFilenameFromDevice(prefix, fddDevice);
        pcap.HookDefaultSink(fddDevice,
                             promiscuous ? "PromiscSniffer" : "Sniffer",
                             pcap.CreateFile(name, std::ios::out, PCAP_ETHERNET));
    }
}

void
RadioHelper::EnableAsciiInternal(Ptr<OutputStreamWrapper> stream,
                                 std::string prefix,
                                 Ptr<NetDevice> device,
                                 bool explicitFilename)
{
    auto fddDevice = DynamicCast<FddNetDevice>(device);
    if (!fddDevice)
    {
        return;
    }
    Packet::EnablePrinting();
    if (!stream)
    {
        AsciiTraceHelper ascii;
        stream = ascii.CreateFileStream(
            explicitFilename ? prefix : ascii.GetFilenameFromDevice(prefix, fddDevice));
    }
    const auto connectTrace = [&](const std::string& traceName, auto sink) {
        const std::string path = Concatenate("/NodeList/",
                                             fddDevice->GetNode()->GetId(),
                                             "/DeviceList/",
                                             fddDevice->GetIfIndex(),
                                             "/",
                                             traceName);
        fddDevice->TraceConnect(traceName, path, MakeBoundCallback(sink, stream));
    };
    connectTrace("MacTx", &AsciiTraceHelper::DefaultEnqueueSinkWithContext);
    connectTrace("MacRx", &AsciiTraceHelper::DefaultReceiveSinkWithContext);
    connectTrace("MacTxDrop", &AsciiTraceHelper::DefaultDropSinkWithContext);
    connectTrace("PhyRxDrop", &AsciiTraceHelper::DefaultDropSinkWithContext);
}

} // namespace ns3::fddmimo
