// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ONNX_MODEL_H
#define FDD_ONNX_MODEL_H

#include "fdd-tensor.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

/// An ONNX model whose inputs and outputs are float32, run by ONNX Runtime on the calling thread.
class OnnxModel
{
  public:
    /**
     * Load the model at `path`. It throws InvalidSetting if the file is missing, corrupt or not an
     * ONNX model.
     */
    explicit OnnxModel(const std::string& path);
    ~OnnxModel();

    /**
     * @return Whether the module was built with ONNX Runtime. If not, the constructor always
     *     throws.
     */
    static bool IsAvailable();

    /// @return The declared shape of each input; a dynamic axis has a negative size.
    const std::vector<std::vector<int64_t>>& GetInputShapes() const;

    /// @return The number of outputs.
    size_t GetOutputCount() const;

    /// @return The metadata entry `key`, or an empty string.
    std::string GetMetadata(const std::string& key) const;

    /**
     * @return The outputs for `inputs`, one tensor per model input. An incompatible input throws
     *     InvalidSetting.
     */
    std::vector<Tensor> Run(const std::vector<Tensor>& inputs) const;

  private:
    struct Session;

    std::string m_path;                              ///< Path of the model file, for error messages
    std::vector<std::vector<int64_t>> m_inputShapes; ///< Declared shape of each input
    std::vector<std::string> m_inputNames;           ///< Name of each input
    std::vector<std::string> m_outputNames;          ///< Name of each output
    std::unique_ptr<Session> m_session;              ///< ONNX Runtime session
};

} // namespace ns3::fddmimo

#endif // FDD_ONNX_MODEL_H
