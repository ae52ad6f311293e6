// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-output-file.h"

#include "ns3/fdd-require.h"

#include <cstring>
#include <fstream>

namespace ns3::fddmimo
{

namespace fs = std::filesystem;

namespace
{

bool
IsNonEmptyFile(const fs::path& path)
{
    std::error_code error;
    return fs::is_regular_file(path, error) && !fs::is_empty(path, error);
}

/// @return Whether writing to `outputPath` would modify `otherPath`, including through a hard link.
bool
WouldOverwrite(const fs::path& outputPath, const fs::path& otherPath)
{
    std::error_code error;
    if (fs::is_directory(otherPath, error))
    {
        return outputPath.extension() == ".onnx" &&
               fs::equivalent(outputPath.parent_path(), otherPath, error);
    }
    return fs::exists(outputPath, error) ? fs::is_regular_file(outputPath, error) &&
                                               fs::equivalent(outputPath, otherPath, error)
                                         : outputPath == otherPath;
}

} // namespace

OutputFile::OutputFile(const std::string& targetName)
    : m_targetPath(IsNonEmptyFile(targetName) ? ResolvePath(targetName) : fs::path(targetName)),
      m_path(
          IsNonEmptyFile(targetName)
              ? FreshName((m_targetPath.parent_path() / m_targetPath.stem()).string() + ".partial",
                          m_targetPath.extension())
              : targetName)
{
}

const std::string&
OutputFile::GetPath() const
{
    return m_path;
}

void
OutputFile::CommitFile()
{
    if (m_path != m_targetPath)
    {
        std::error_code error;
        fs::permissions(m_path, fs::status(m_targetPath, error).permissions(), error);
        fs::rename(m_path, m_targetPath, error);
        Require(!error,
                "cannot rename '",
                m_path,
                "' to '",
                m_targetPath.string(),
                "': ",
                error.message());
        m_path = m_targetPath;
    }
}

void
OutputFile::DiscardFile() const
{
    if (std::error_code error; fs::is_regular_file(m_path, error))
    {
        fs::remove(ResolvePath(m_path), error);
    }
}

void
RequireDistinctFiles(const std::vector<NamedFile>& files)
{
    for (const NamedFile& output : files)
    {
        if (!output.isOutput)
        {
            continue;
        }
        const fs::path targetPath = ResolvePath(output.path);
        Require(!WouldOverwrite(targetPath, ResolvePath("/dev/stdout")),
                output.flagName,
                " is '",
                output.path,
                "', to which standard output is also redirected; they must differ");
        for (const NamedFile& otherFile : files)
        {
            Require(&otherFile == &output ||
                        !WouldOverwrite(targetPath, ResolvePath(otherFile.path)),
                    output.flagName,
                    " is '",
                    output.path,
                    "', which would overwrite '",
                    otherFile.path,
                    "' of ",
                    otherFile.flagName,
                    "; they must differ");
        }
    }
}

fs::path
ResolvePath(const std::string& path)
{
    // weakly_canonical() does not follow a symbolic link whose target does not exist yet.
    constexpr int MAX_SYMLINK_DEPTH = 40;
    std::error_code error;
    fs::path resolvedPath = fs::absolute(path, error);
    for (int depth = 0; depth < MAX_SYMLINK_DEPTH && fs::is_symlink(resolvedPath, error); ++depth)
    {
        resolvedPath = resolvedPath.parent_path() / fs::read_symlink(resolvedPath, error);
    }
    return fs::weakly_canonical(resolvedPath, error);
}

std::string
FreshName(const std::string& stem, const std::string& extension)
{
    std::string name = stem + extension;
    for (int suffixIndex = 2; fs::exists(name); ++suffixIndex)
    {
        name = Concatenate(stem, "-", suffixIndex, extension);
    }
    return name;
}

void
CheckWritable(const std::string& flag, const std::string& filePath)
{
    Require(!filePath.empty(), "--", flag, " is empty, but needs a file name");
    std::error_code error;
    if (fs::is_fifo(filePath, error))
    {
        return; // Opening and closing a FIFO would signal end of file to its reader.
    }
    for (const std::string& path : {filePath, OutputFile(filePath).GetPath()})
    {
        const bool isExistingFile = fs::exists(path, error);
        const bool isWritable = std::ofstream(path, std::ios::app).is_open();
        Require(isWritable, "--", flag, " cannot write '", path, "': ", std::strerror(errno));
        if (!isExistingFile)
        {
            fs::remove(ResolvePath(path), error);
        }
    }
}

} // namespace ns3::fddmimo
