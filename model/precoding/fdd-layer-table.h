// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LAYER_TABLE_H
#define FDD_LAYER_TABLE_H

#include "fdd-cell-design.h"

#include "ns3/fdd-csi-tracker.h"

#include <functional>

namespace ns3::fddmimo
{

/// The CSI of one layer of one user in one PRG, with the direction of its beam before nulling.
struct Layer
{
    uint32_t user;            ///< Index of the user in the cell
    uint32_t index;           ///< Index among the layers of the user
    uint32_t group;           ///< JSDM group of the user
    uint32_t covarianceIndex; ///< Index that users of the group with the same covariance share
    const UserCsi* csi;       ///< CSI of the user
    /// Unit-norm direction over the group's ports: that of the estimate, or a statistical beam
    std::span<const std::complex<float>> direction;
    bool isStatistical; ///< Whether `direction` is an eigenmode of the covariance
    /// Power of the channel estimate, or eigenvalue of the statistical beam
    double power;
    double alignedPower;  ///< Mean channel power of a beam along `direction`
    double meanPortPower; ///< Mean channel power per port
    double errorFraction; ///< Error variance of the estimate, as a fraction of the covariance
    /// Gain of the layer's receive dimension; the powers above are divided by it
    double rowGain;
    double sinr;       ///< Linear SINR of a unit-gain channel, from the CQI
    double impairment; ///< Error variance plus noise, for the InnerPrecoder

    /// @return Whether `other` is in the same group and has the same covariance.
    bool SharesCovariance(const Layer& other) const
    {
        return group == other.group && covarianceIndex == other.covarianceIndex;
    }
};

/**
 * Converts the channel estimates of a cell's users into layers, in single precision.
 *
 * A user without a channel estimate is assigned an eigenmode of its covariance, called a
 * statistical beam. So is a user with an unreliable estimate, if `usesStatistics` is true.
 */
class LayerTable
{
  public:
    /// The frequency resolution of the CSI.
    struct Resolution
    {
        uint32_t precoderCount{1};       ///< Number of matrices in each estimate
        uint32_t precodersPerSubband{1}; ///< Number of matrices that share one CQI
    };

    /**
     * `design` must outlive the table. `csiProvider` is called at most once per user after each
     * InvalidateCsi() call.
     */
    LayerTable(const CellDesign& design,
               bool usesStatistics,
               Resolution resolution,
               std::function<UserCsi(uint32_t user)> csiProvider);

    /// Invalidate the CSI of all users, at the start of a slot.
    void InvalidateCsi()
    {
        ++m_slotNumber;
    }

    /**
     * @return Layer `layerIndex` of `user` at precoder index `prg`, if it is scheduled after the
     *     `previousLayers`, on which its statistical beam depends. It is valid until
     * InvalidateCsi().
     */
    Layer GetLayer(uint32_t user,
                   uint32_t layerIndex,
                   uint32_t prg,
                   std::span<const Layer> previousLayers);

    /// @return The mean power v^H R v of `beam` in the channel of `user`.
    float ComputeBeamPower(uint32_t user, const std::complex<float>* beam);

  private:
    /// The eigenmodes of one covariance, in single precision.
    struct Modes
    {
        Eigen::VectorXf variances; ///< Eigenvalues, in descending order
        Eigen::MatrixXcf
            adjoint; ///< U^H (modes x ports), padded with zero rows; empty until first used
        Eigen::MatrixXcf vectors; ///< U (ports x modes); empty until first used
    };

    /// The properties of one row of an estimate in one PRG, before ageing.
    struct Row
    {
        float power;        ///< Power of the row; 0 if it is not usable
        float alignedPower; ///< See Layer::alignedPower
        /// Fraction of the row's power in the eigenmodes that would be the statistical beams
        float dominantFraction;
        float gain; ///< See Layer::rowGain
    };

    /// The cached CSI of one user.
    struct User
    {
        UserCsi csi;                  ///< Result of the CSI provider in this slot
        uint64_t slotNumber{0};       ///< Value of m_slotNumber when `csi` was fetched
        uint64_t estimateVersion{0};  ///< Version of the estimate in `rows` and `directions`
        uint32_t rowCount{0};         ///< Number of rows in each PRG
        double squaredCorrelation{1}; ///< Factor by which ageing reduces the power of a row
        double errorFraction{1};      ///< See Layer::errorFraction
        double meanPortPower{0};      ///< See Layer::meanPortPower
        std::vector<Row> rows;        ///< Rows, indexed by PRG and then by row
        Eigen::MatrixXcf directions;  ///< Unit-norm direction of each row, one column per PRG
        /// Directions of other layers in this slot, whose projections on the eigenmodes are cached
        std::vector<const std::complex<float>*> projectedDirections;
        /// The projections, one column for each of `projectedDirections`, and spare capacity
        Eigen::MatrixXcf projections;
        std::vector<uint8_t> usesEstimate; ///< For each PRG, 0 if the beams are statistical
    };

    /// Fetch the CSI of `user`, and decide in which PRGs its estimate is used.
    void UpdateUser(uint32_t user);

    /// Compute the rows and directions of `user` from its estimate.
    void LoadEstimate(uint32_t user);

    /// Rotate the rows of `state` into the eigenmodes of each PRG, and set their gains.
    static void DiagonaliseEstimate(User& state);

    /**
     * @return Whether the user's dominant eigenmodes have a higher expected gain in `prg` than the
     *     beams along its channel estimate.
     */
    bool PrefersStatisticalBeams(uint32_t user, uint32_t prg) const;

    /// @return The eigenmodes of `user`, with `variances` set.
    Modes& GetModes(uint32_t user);

    /// Set `amplitudes` (CountPaddedModes() x `beamCount`) to U^H `beams` for `user`.
    void ProjectOnModes(uint32_t user,
                        const std::complex<float>* beams,
                        Index beamCount,
                        std::complex<float>* amplitudes);

    /// @return The number of eigenmodes of `user`, rounded up to fill a SIMD register.
    Index CountPaddedModes(uint32_t user);

    /**
     * @return The eigenmode of `layer`, among the first `modeCount`, with the most power orthogonal
     *     to the `previousLayers` of its group; empty if there are none.
     */
    std::optional<Index> FindOrthogonalMode(const Layer& layer,
                                            Index modeCount,
                                            std::span<const Layer> previousLayers);

    /// Set the direction and the powers of `layer` to those of its statistical beam.
    void SelectStatisticalBeam(Layer& layer, std::span<const Layer> previousLayers);

    const CellDesign& m_design;                     ///< Groups and statistics
    bool m_usesStatistics;                          ///< Result of InnerPrecoder::UsesStatistics()
    Resolution m_resolution;                        ///< Frequency resolution of the estimates
    std::function<UserCsi(uint32_t)> m_csiProvider; ///< Callback that returns a user's CSI
    uint64_t m_slotNumber{1};                       ///< Incremented by InvalidateCsi()
    std::vector<User> m_users;                      ///< Cached CSI, by user index
    std::vector<std::vector<Modes>> m_modes;        ///< Eigenmodes, by group and covariance index
};

} // namespace ns3::fddmimo

#endif // FDD_LAYER_TABLE_H
