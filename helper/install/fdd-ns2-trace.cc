// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-ns2-trace.h"

#include "ns3/fdd-files.h"
#include "ns3/fdd-parse.h"
#include "ns3/fdd-require.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <format>
#include <map>
#include <span>

namespace ns3::fddmimo
{

namespace
{

/// An ns-2 command: "set X_ value" for one axis, or "setdest x y speed".
struct Command
{
    double time{-1}; ///< Time in s; negative for the initial position
    std::optional<size_t> axis{};
    std::array<double, 3> values{};
};

/// @return The node ID and the command in `tokens`. `errorPrefix` identifies the line in errors.
std::pair<uint64_t, Command>
ParseLine(const std::string& errorPrefix, std::span<const std::string> tokens)
{
    Command command;
    if (tokens.size() > 3 && tokens[0] == "$ns_" && tokens[1] == "at")
    {
        command.time = ParseNumber(errorPrefix + "the time", tokens[2]);
        RequireInRange(errorPrefix + "the time", command.time, 0, 1e9, " s");
        tokens = tokens.subspan(3);
    }
    const bool isSetCommand = tokens.size() == 5 && tokens[2] == "set" &&
                              (tokens[3] == "x_" || tokens[3] == "y_" || tokens[3] == "z_");
    const bool isSetdestCommand = tokens.size() == 6 && tokens[2] == "setdest" && command.time >= 0;
    Require((isSetCommand || isSetdestCommand) && tokens[0] == "$node_",
            errorPrefix,
            "expected '$node_(N) set X_ V' or '$ns_ at T \"$node_(N) setdest X Y SPEED\"'");
    command.axis = isSetCommand ? std::optional<size_t>(tokens[3][0] - 'x') : std::nullopt;
    for (size_t tokenIndex = isSetCommand ? 4 : 3, valueIndex = 0; tokenIndex < tokens.size();
         ++tokenIndex, ++valueIndex)
    {
        command.values.at(valueIndex) = ParseNumber(errorPrefix + "a value", tokens[tokenIndex]);
        RequireInRange(errorPrefix + "a value",
                       command.values[valueIndex],
                       valueIndex == 2 ? 0 : -1e8,
                       1e8);
    }
    return {ParseCount(errorPrefix + "the node", tokens[1], 1e9), command};
}

std::vector<Waypoint>
ComputeWaypoints(std::vector<Command> commands)
{
    std::ranges::stable_sort(commands, {}, &Command::time);
    std::vector<Waypoint> waypoints{{Time(), {}}};
    for (const auto& [seconds, axis, values] : commands)
    {
        // Truncate the current movement at `now`. Waypoint times must differ, so a jump takes 1 ns.
        const Time now = Seconds(std::max(seconds, 0.0));
        if (const size_t waypointCount = waypoints.size();
            waypointCount > 1 && waypoints.back().time > now + NanoSeconds(1))
        {
            const Waypoint& segmentStart = waypoints[waypointCount - 2];
            const double fraction =
                std::max((now - segmentStart.time).GetSeconds() /
                             (waypoints.back().time - segmentStart.time).GetSeconds(),
                         0.0);
            const Vector displacement = waypoints.back().position - segmentStart.position;
            waypoints.back() = {now,
                                segmentStart.position + Vector(fraction * displacement.x,
                                                               fraction * displacement.y,
                                                               0)};
            waypoints.resize(now > segmentStart.time ? waypointCount : waypointCount - 1);
        }
        Vector position = waypoints.back().position;
        if (now > waypoints.back().time)
        {
            waypoints.emplace_back(now, position);
        }
        if (axis)
        {
            *std::array{&position.x, &position.y, &position.z}.at(*axis) = values[0];
            if (waypoints.back().time == now && now.IsStrictlyPositive())
            {
                waypoints.emplace_back(now + NanoSeconds(1), position);
            }
            waypoints.back().position = position;
        }
        else if (const double length = std::hypot(values[0] - position.x, values[1] - position.y);
                 values[2] > 0 && length / values[2] > 2e-9)
        {
            waypoints.emplace_back(waypoints.back().time +
                                       Seconds(std::min(length / values[2], 1e9)),
                                   Vector(values[0], values[1], position.z));
        }
    }
    for (Waypoint& waypoint : waypoints)
    {
        waypoint.position.z = waypoint.position.z > 0 ? waypoint.position.z : 1.5;
    }
    return waypoints;
}

/// @return The commands of the file at `path`, keyed by node ID.
std::map<uint64_t, std::vector<Command>>
ReadCommands(const std::string& path)
{
    std::string text = ReadFile(path, uint64_t{1} << 30);
    Require(!text.starts_with("\x1f\x8b"),
            "'",
            path,
            "' is compressed; decompress it with gunzip. Convert SUMO's FCD output with "
            "traceExporter.py");
    Require(!text.contains('\0'),
            "'",
            path,
            "' contains NUL bytes, but must be plain text; save it as UTF-8");
    boost::erase_all(text, "\xef\xbb\xbf");
    boost::replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    boost::to_lower(text);
    const size_t firstCharacter = text.find_first_not_of(" \t\n");
    Require(firstCharacter == std::string::npos || text[firstCharacter] != '<',
            std::format("'{0}' is XML, but must be an ns-2 trace. Convert SUMO's FCD output with "
                        "traceExporter.py --fcd-input {0} --ns2mobility-output trace.tcl",
                        path));

    std::map<uint64_t, std::vector<Command>> commands;
    std::istringstream lines(text);
    std::vector<std::string> tokens;
    size_t lineNumber = 0;
    for (std::string line; std::getline(lines, line);)
    {
        ++lineNumber;
        boost::split(tokens, line.substr(0, line.find('#')), boost::is_any_of(" \t\"();"));
        std::erase(tokens, "");
        // The setdest generator also writes commands for ns-2's routing oracle `$god_`; skip them.
        if (!tokens.empty() && !std::ranges::contains(tokens, "$god_"))
        {
            const auto [id, command] =
                ParseLine(Concatenate("'", path, "', line ", lineNumber, ": "), tokens);
            commands[id].push_back(command);
        }
    }
    Require(!commands.empty(), "'", path, "' has no node");
    return commands;
}

/// @return The waypoints of node `nodeId`, whose `commands` must set X_ and Y_.
std::vector<Waypoint>
ComputeNodeWaypoints(const std::string& path, uint64_t nodeId, const std::vector<Command>& commands)
{
    for (const size_t axis : {0, 1})
    {
        Require(std::ranges::contains(commands, axis, &Command::axis),
                "'",
                path,
                "' never sets ",
                axis == 0 ? "X_" : "Y_",
                " of node ",
                nodeId);
    }
    return ComputeWaypoints(commands);
}

/// Compares the distance that the speeds of a trace imply with the distance between its positions.
class UnitChecker
{
  public:
    /// Add one node's `commands`, and the `waypoints` that they give.
    void AddNode(std::vector<Command> commands, const std::vector<Waypoint>& waypoints)
    {
        std::erase_if(commands, [](const Command& command) { return command.axis.has_value(); });
        std::ranges::stable_sort(commands, {}, &Command::time);
        double interval = 1;
        for (size_t index = 0; index < commands.size(); ++index)
        {
            // The last command lasts as long as the one before it.
            interval = index + 1 < commands.size() ? commands[index + 1].time - commands[index].time
                                                   : interval;
            const double speed = commands[index].values[2];
            m_impliedDistance += speed * interval;
            m_movingSeconds += speed > 0 ? interval : 0;
            m_moveCount += speed > 0 ? 1 : 0;
        }
        for (size_t index = 1; index < waypoints.size(); ++index)
        {
            const Waypoint& start = waypoints[index - 1];
            const bool isJump = waypoints[index].time - start.time <= NanoSeconds(1);
            m_distance += isJump ? 0 : CalculateDistance(start.position, waypoints[index].position);
        }
    }

    /// Throw InvalidSetting if the positions of file `path` cannot be in m with speeds in m/s.
    void RequireSiUnits(const std::string& path) const
    {
        // A node that arrives early and pauses also has a low ratio, but its moves are long and
        // rare. Degrees give a ratio near 1e-5, kilometres 1e-3, and km/h 1 / 3.6.
        constexpr double MIN_SAMPLED_MOVE_COUNT = 10;
        constexpr double MAX_SAMPLING_SECONDS = 2;
        const double ratio = m_impliedDistance > 0 ? m_distance / m_impliedDistance : 1;
        const bool isSampled = m_moveCount >= MIN_SAMPLED_MOVE_COUNT &&
                               m_movingSeconds <= MAX_SAMPLING_SECONDS * m_moveCount;
        const bool hasWrongPositions =
            ratio < 0.005 && m_distance < m_moveCount && (m_distance > 0 || isSampled);
        const bool hasWrongSpeeds = isSampled && std::abs(3.6 * ratio - 1) < 0.1;
        Require(!hasWrongPositions && !hasWrongSpeeds,
                std::format("'{}' has a mean speed of {:.3g} m/s over {:g} s, but its positions "
                            "give {:.3g} m of travel. {}",
                            path,
                            m_impliedDistance / m_movingSeconds,
                            m_movingSeconds,
                            m_distance,
                            hasWrongSpeeds ? "Speeds must be in m/s, not in km/h"
                                           : "Positions must be in metres, not in degrees or "
                                             "kilometres; in SUMO, omit --fcd-output.geo"));
    }

  private:
    double m_impliedDistance{0}; ///< Sum of speed x the time until the next command, m
    double m_distance{0};        ///< Length of the paths, m
    double m_movingSeconds{0};   ///< Duration of the commands with a speed above 0
    double m_moveCount{0};       ///< Number of those commands
};

} // namespace

std::vector<Waypoint>
ReadNs2Trace(const std::string& path, std::optional<uint64_t> nodeId)
{
    const auto commands = ReadCommands(path);
    const auto commandsIt = nodeId ? commands.find(*nodeId) : commands.begin();
    Require(commandsIt != commands.end(), "'", path, "' has no node ", nodeId.value_or(0));
    std::vector<Waypoint> waypoints =
        ComputeNodeWaypoints(path, commandsIt->first, commandsIt->second);
    UnitChecker unitChecker;
    unitChecker.AddNode(commandsIt->second, waypoints);
    unitChecker.RequireSiUnits(path);
    return waypoints;
}

std::vector<Ns2Vehicle>
ReadNs2Vehicles(const std::string& path)
{
    std::vector<Ns2Vehicle> vehicles;
    UnitChecker unitChecker;
    for (const auto& [nodeId, commands] : ReadCommands(path))
    {
        const double lastTime = std::ranges::max(commands, {}, &Command::time).time;
        double firstTime = std::max(lastTime, 0.0);
        for (const Command& command : commands)
        {
            firstTime = command.time >= 0 ? std::min(firstTime, command.time) : firstTime;
        }
        Ns2Vehicle vehicle{nodeId,
                           ComputeNodeWaypoints(path, nodeId, commands),
                           Seconds(firstTime),
                           {}};
        const Time endTime =
            lastTime > firstTime ? Seconds(lastTime) : vehicle.waypoints.back().time;
        vehicle.leaves =
            endTime > vehicle.enters + NanoSeconds(1) ? std::optional(endTime) : std::nullopt;
        unitChecker.AddNode(commands, vehicle.waypoints);
        vehicles.push_back(std::move(vehicle));
    }
    unitChecker.RequireSiUnits(path);
    return vehicles;
}

} // namespace ns3::fddmimo
