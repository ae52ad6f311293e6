// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_OUTPUT_FILE_H
#define FDD_OUTPUT_FILE_H

#include <filesystem>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

/**
 * An output file that is written incrementally. An existing file of the same name is preserved
 * until CommitFile().
 */
class OutputFile
{
  public:
    /// Select the path to write to for the file `targetName`. Nothing is written yet.
    explicit OutputFile(const std::string& targetName);

    /**
     * @return The path to write to: the target, or an unused path in the same directory if the
     *     target is a non-empty file.
     */
    const std::string& GetPath() const;

    /// Rename the completed file to the target path.
    void CommitFile();

    /// Delete the file at GetPath() after a failed write, if it is a regular file.
    void DiscardFile() const;

  private:
    std::filesystem::path m_targetPath; ///< Final path of the file
    std::string m_path;                 ///< Path that is written until CommitFile()
};

/// A file that is named by a flag or an attribute.
struct NamedFile
{
    std::string flagName; ///< Flag or attribute name, such as --csv
    std::string path;     ///< Path as specified on the command line
    bool isOutput;        ///< True for an output; false for an input, which may be a directory
};

/// Throw InvalidSetting if an output file is the same as another of `files` or standard output.
void RequireDistinctFiles(const std::vector<NamedFile>& files);

/**
 * @return The absolute form of `path` with all symbolic links resolved, even if the file does not
 *     exist.
 */
std::filesystem::path ResolvePath(const std::string& path);

/// @return An unused file name: `stem` + `extension`, with a numeric suffix if that file exists.
std::string FreshName(const std::string& stem, const std::string& extension);

/// Throw InvalidSetting, naming `flag`, if `filePath` is not writable.
void CheckWritable(const std::string& flag, const std::string& filePath);

} // namespace ns3::fddmimo

#endif // FDD_OUTPUT_FILE_H
