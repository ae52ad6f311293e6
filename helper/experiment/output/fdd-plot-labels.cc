// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-plot-labels.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace ns3::fddmimo
{

namespace
{

/// Display name and unit of a column.
struct Quantity
{
    std::string name;
    std::string unit;
};

Quantity
GetQuantity(const ResultRow::Field& field)
{
    // Keys are column names without the unit suffix. An unlisted column is displayed under its own
    // name.
    static const std::map<std::string, std::string> DISPLAY_NAMES{
        {"ds", "delay spread"},
        {"sv_largest", "largest singular value"},
        {"sv_smallest", "smallest singular value"},
        {"sv_ratio", "ratio of the singular values"},
        {"asa", "azimuth spread of arrival"},
        {"asd", "azimuth spread of departure"},
        {"zsa", "zenith spread of arrival"},
        {"zsd", "zenith spread of departure"},
        {"bits", "feedback bits"},
        {"carrier", "carrier frequency"},
        {"correlation", "antenna correlation |t|"},
        {"delay", "feedback delay"},
        {"drop", "users"},
        {"edge_gain", "gain in the 5th percentile"},
        {"edge_efficiency", "5th percentile of users"},
        {"fairness", "Jain's fairness index"},
        {"feedback", "feedback rate"},
        {"first_bler", "BLER of first transmissions"},
        {"goodput_p5", "5th percentile of goodput"},
        {"latency", "mean latency"},
        {"latency_p50", "median latency"},
        {"latency_p99", "99th percentile of latency"},
        {"latent_bits", "bits of a latent entry"},
        {"load", "offered load"},
        {"nmse", "NMSE"},
        {"nmse_used", "NMSE when used"},
        {"outage", "fraction of users in outage"},
        {"period", "report period"},
        {"report_bits", "report size"},
        {"rx_packets", "packets received"},
        {"ser", "symbol error rate"},
        {"ser_counted", "symbol error rate, counted"},
        {"ser_theory", "symbol error rate, closed form"},
        {"sgcs", "SGCS"},
        {"sgcs_used", "SGCS when used"},
        {"sinr", "SINR"},
        {"sir", "SIR"},
        {"snr", "SNR"},
        {"subbands", "sub-bands"},
        {"tx_power", "transmit power"},
        {"uplink", "uplink goodput"},
        {"uplink_first_bler", "uplink BLER of first transmissions"},
        {"uplink_p5", "5th percentile of uplink goodput"},
        {"upt_gain", "gain in user throughput"},
        {"upt", "user throughput"},
        {"upt_p5", "5th percentile of files"},
    };
    static const std::map<std::string, std::string> UNITS{
        {"bps", "bit/s"},
        {"db", "dB"},
        {"dbm", "dBm"},
        {"deg", "degrees"},
        {"ghz", "GHz"},
        {"hz", "Hz"},
        {"khz", "kHz"},
        {"kmh", "km/h"},
        {"m", "m"},
        {"mbps", "Mbit/s"},
        {"mhz", "MHz"},
        {"ms", "ms"},
        {"ns", "ns"},
        {"percent", "%"},
        {"s", "s"},
        {"us", "µs"},
    };
    Quantity quantity{field.column, field.unit};
    const size_t separatorIndex = field.column.rfind('_');
    if (const auto unit = UNITS.find(field.column.substr(separatorIndex + 1));
        separatorIndex != std::string::npos && unit != UNITS.end())
    {
        quantity = {field.column.substr(0, separatorIndex), unit->second};
    }
    if (const auto name = DISPLAY_NAMES.find(quantity.name); name != DISPLAY_NAMES.end())
    {
        quantity.name = name->second;
    }
    std::ranges::replace(quantity.name, '_', ' ');
    return quantity;
}

} // namespace

std::string
FormatAxisLabel(const ResultRow::Field& field)
{
    const auto [name, unit] = GetQuantity(field);
    return CapitaliseFirstLetter(name) + (unit.empty() ? "" : " (" + unit + ")");
}

std::string
FormatSettingLabel(const ResultRow::Field& field)
{
    static const std::map<std::string, std::string> SCHEME_LABELS{
        {"dft", "DFT"},
        {"etype2", "eType II"},
        {"etype2-predicted", "eType II, predicted"},
        {"fetype2", "FeType II"},
        {"genie", "Genie (upper bound)"},
        {"grassmannian", "Grassmannian"},
        {"lloyd", "Lloyd"},
        {"neural", "Neural"},
        {"none", "No feedback"},
        {"onnx", "ONNX model"},
        {"perfect", "Perfect CSI, delayed"},
        {"predictive", "Predictive"},
        {"rvq", "RVQ"},
        {"type1", "Type I"},
        {"unquantized", "Unquantised"},
    };
    static const std::map<std::string, std::string> COUNT_NOUNS{
        {"antennas", "antenna"},
        {"bits", "bit"},
        {"cells", "cell"},
        {"drop", "user"},
        {"fixed_layers", "layer"},
        {"streams", "stream"},
        {"users", "user"},
    };
    static const std::map<std::string, std::string> MODE_LABELS{
        {"af", "Amplify and forward"},
        {"best", "Better path"},
        {"df", "Decode and forward"},
        {"direct", "No relay"},
        {"repeater", "Repeater"},
    };
    const std::string& text = field.text;
    if (field.column == "feedback" && SCHEME_LABELS.contains(text))
    {
        return SCHEME_LABELS.at(text);
    }
    if (text.empty())
    {
        return text;
    }
    if (field.column == "mode" && MODE_LABELS.contains(text))
    {
        return MODE_LABELS.at(text);
    }
    if (field.column == "preset" || field.column == "statistics")
    {
        return text + " " + field.column;
    }
    if (COUNT_NOUNS.contains(field.column))
    {
        return text + " " + COUNT_NOUNS.at(field.column) + (text == "1" ? "" : "s");
    }
    if (!field.isNumeric && text != "on" && text != "off")
    {
        return text;
    }
    const auto [name, unit] = GetQuantity(field);
    return (unit == "km/h" ? "" : name + " ") + text + (unit.empty() ? "" : " " + unit);
}

std::string
CapitaliseFirstLetter(std::string text)
{
    if (!text.empty())
    {
        text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    }
    return text;
}

} // namespace ns3::fddmimo
