#include "search/annealing.h"

#include <array>
#include <bit>
#include <tuple>

namespace evenkeel::search {
namespace {

/// Between epochs the weights change and the band slides.
constexpr std::int64_t kEpochs = 100;
/// The band slides once the first moves are made, and rests well before the end. In the closing epochs the
/// weights only rise, and fast.
constexpr std::int64_t kFirstSlidingEpoch = 8;
constexpr std::int64_t kFirstRestingEpoch = 70;
constexpr std::int64_t kFirstClosingEpoch = 88;
/// The temperature falls evenly from the first of these to the second, in thousandths of a move's price.
constexpr std::int64_t kFirstHeat = 70;
constexpr std::int64_t kLastHeat = 15;
/// Weights are kept as this multiple of the placement's, so that they can change by small parts.
constexpr std::int64_t kWeightScale = 4;

/// The cost of a state is the price of its moves plus each bin's weighted distance from the band. A target's
/// weight rises for as long as it is missed, and fades afterwards.
class Annealing {
 public:
  Annealing(Search& search, const Band& band)
      : search_(search),
        placement_(search.placement),
        random_(search.random),
        band_(band),
        axes_(band.axes.size()),
        gauges_(band.bins.size() * axes_),
        costs_(band.bins.size()) {
    for (const Band::Axis& axis : band.axes) {
      shifts_.push_back(placement_.loads().targets().dimensions[axis.dimension].shift);
      Bin bin = band.bins.first;
      while (bin + 1 < band.bins.last && axis.sizes[bin] <= 0) ++bin;
      const Amount low = placement_.loads().cell(axis.dimension, bin).low;
      edges_.push_back(axis.sizes[bin] > 0 ? share_in(low, axis.sizes[bin]) : 0);
    }
    list_pieces();
    price_moves();
    read_targets();
  }

  void run(Work work) {
    if (pieces_.empty()) return;
    const Placement::Mark start = placement_.mark();
    for (std::int64_t epoch = 0; epoch < kEpochs && !search_.stopped(); ++epoch) {
      temperature_ = move_price_ * (kFirstHeat + (kLastHeat - kFirstHeat) * epoch / kEpochs) / 1000;
      const bool closing = epoch >= kFirstClosingEpoch;
      reweigh(closing);
      if (closing && missed_.empty()) break;
      if (epoch >= kFirstSlidingEpoch && epoch < kFirstRestingEpoch) slide();
      const Allowance allowance(search_, work / kEpochs);
      add_moves(allowance);
      while (allowance.remains() && !away_.empty()) vary(random_.pick(away_));
      placement_.condense_history(start);
    }
  }

 private:
  using Index = std::uint32_t;
  static constexpr Index kNoPiece = kNoItem;

  /// One axis of one bin.
  struct Gauge {
    /// This is the load less the high mark, and `width` the distance between the marks.
    Amount over = 0;
    Amount width = 0;
    std::int64_t weight = 0;
    /// Any miss counts as this much further. Without that, many bins would settle just outside the band.
    Amount surcharge = 0;

    [[nodiscard]] bool is_over() const { return over > 0; }
    [[nodiscard]] bool is_under() const { return over < -width; }
  };

  /// An item that can change the loads. Its bins are counted from the band's first.
  struct Piece {
    Item item = kNoItem;
    /// This is kNoBin for an item that came from outside the band.
    Bin home = kNoBin;
    Bin at = kNoBin;
    /// Holds its position in `away_`.
    Index slot = 0;
    std::int64_t price = 0;
  };

  struct Shift {
    Index piece = kNoPiece;
    Bin to = kNoBin;
  };

  void list_pieces() {
    const BinRange range = band_.bins;
    for (Bin bin = range.first; bin < range.last; ++bin) {
      for (const Item item : placement_.items_in(bin)) {
        const auto weighs = [&](const Band::Axis& axis) {
          return placement_.demand(item)[axis.dimension] > 0;
        };
        if (std::ranges::none_of(band_.axes, weighs)) continue;
        const Bin origin = placement_.spec(item).origin;
        pieces_.push_back({item, range.contains(origin) ? origin - range.first : kNoBin, bin - range.first});
      }
    }
    std::ranges::sort(pieces_, {}, [](const Piece& piece) { return std::pair(piece.home, piece.item); });
    for (Index piece = 0; piece < pieces_.size(); ++piece) {
      Piece& own = pieces_[piece];
      while (first_piece_.size() <= std::min<std::size_t>(own.home, range.size()))
        first_piece_.push_back(piece);
      for (const Band::Axis& axis : band_.axes)
        demands_.push_back(placement_.demand(own.item)[axis.dimension]);
      if (own.at == own.home) continue;
      own.slot = static_cast<Index>(away_.size());
      away_.push_back(piece);
    }
    first_piece_.resize(range.size() + 1, static_cast<Index>(pieces_.size()));
  }

  /// A move is worth what a large item weighs in both of its bins. Disruption only breaks ties.
  void price_moves() {
    std::vector<std::int64_t> weights{1};
    for (Index piece = 0; piece < pieces_.size(); ++piece) {
      std::int64_t& sum = weights.emplace_back();
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        const Cell cell = cell_of(pieces_[piece].at, axis);
        sum += std::min(kWholeBin,
                        distance_cost<false>(demands_[piece * axes_ + axis], 0, cell.weight, shifts_[axis]));
      }
    }
    const auto large = weights.begin() + std::ssize(weights) * 9 / 10;
    std::ranges::nth_element(weights, large);
    move_price_ = 2 * kWeightScale * std::max<std::int64_t>(1, *large);
    constexpr std::int64_t kDisruptionOfOneMove = 4'000'000;
    for (Piece& piece : pieces_) {
      const ItemSpec& spec = placement_.spec(piece.item);
      piece.price = move_price_ * spec.moves + move_price_ * spec.disruption / kDisruptionOfOneMove;
    }
  }

  [[nodiscard]] Cell cell_of(Bin bin, std::size_t axis) const {
    return placement_.loads().cell(band_.axes[axis].dimension, band_.bins.first + bin);
  }
  [[nodiscard]] std::int64_t plain_weight(Bin bin, std::size_t axis) const {
    return kWeightScale * cell_of(bin, axis).weight;
  }

  void read_targets() {
    for (Bin bin = 0; bin < costs_.size(); ++bin) {
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        const Cell cell = cell_of(bin, axis);
        const std::int64_t plain = plain_weight(bin, axis);
        Gauge& gauge = gauges_[bin * axes_ + axis];
        gauge = {.over = cell.load - cell.high,
                 .width = cell.high - cell.low,
                 .weight = std::max(gauge.weight, plain),
                 .surcharge = move_price_ / (8 * plain)};
      }
      costs_[bin] = cost_with(bin, 0, 0);
    }
  }

  /// Returns what the bin would cost with the piece's demand added `times` times.
  [[nodiscard]] std::int64_t cost_with(Bin bin, Index piece, Amount times) const {
    std::int64_t cost = 0;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const Gauge& gauge = gauges_[bin * axes_ + axis];
      const Amount over = gauge.over + times * demands_[piece * axes_ + axis];
      const Amount outside = std::max(over, -gauge.width - over);
      // A product takes the place of a branch, which no processor could predict.
      cost += ((outside >> shifts_[axis]) + 1 + gauge.surcharge) * (gauge.weight * std::int64_t{outside > 0});
    }
    return cost;
  }

  void reweigh(bool closing) {
    constexpr std::int64_t kMostStress = 4096;
    missed_.clear();
    for (Bin bin = 0; bin < costs_.size(); ++bin) {
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        Gauge& gauge = gauges_[bin * axes_ + axis];
        const std::int64_t plain = plain_weight(bin, axis);
        if (gauge.is_over() || gauge.is_under()) {
          gauge.weight = std::min(gauge.weight + gauge.weight / (closing ? 2 : 8) + 1, kMostStress * plain);
        } else if (!closing) {
          gauge.weight = std::max(gauge.weight - gauge.weight / 128, plain);
        }
      }
      costs_[bin] = cost_with(bin, 0, 0);
      if (costs_[bin] > 0) missed_.push_back(bin);
    }
  }

  /// Moves the band by up to a hundredth of its width, towards the side whose misses weigh more.
  void slide() {
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      std::int64_t above = 0;
      std::int64_t below = 0;
      for (const Bin bin : missed_) {
        const Gauge& gauge = gauges_[bin * axes_ + axis];
        const std::int64_t stress = 16 * gauge.weight / plain_weight(bin, axis);
        above += gauge.is_over() ? stress : 0;
        below += gauge.is_under() ? stress : 0;
      }
      const Share mean = band_.mean(placement_.loads(), band_.axes[axis]);
      const Share step = band_.width * (above - below) / (above + below + 1) / 100;
      edges_[axis] = std::clamp(edges_[axis] + step, mean - band_.width, mean);
      band_.pin(placement_.loads(), band_.axes[axis], edges_[axis]);
    }
    read_targets();
  }

  [[nodiscard]] std::int64_t price_in(Index piece, Bin bin) const {
    return bin == pieces_[piece].home ? 0 : pieces_[piece].price;
  }
  [[nodiscard]] std::int64_t leaving(Index piece) const {
    const Bin from = pieces_[piece].at;
    return cost_with(from, piece, -1) - costs_[from] - price_in(piece, from);
  }
  [[nodiscard]] std::int64_t arriving(Index piece, Bin to) const {
    return cost_with(to, piece, 1) - costs_[to] + price_in(piece, to);
  }

  void add_load(Bin bin, Index piece, Amount times) {
    for (std::size_t axis = 0; axis < axes_; ++axis)
      gauges_[bin * axes_ + axis].over += times * demands_[piece * axes_ + axis];
    costs_[bin] = cost_with(bin, 0, 0);
  }
  /// Moves a piece's load alone.
  void carry(Index piece, Bin from, Bin to) {
    add_load(from, piece, -1);
    add_load(to, piece, 1);
  }

  [[nodiscard]] bool are_twins(Index a, Index b) const {
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      if (demands_[a * axes_ + axis] != demands_[b * axes_ + axis]) return false;
    }
    return true;
  }

  /// Half of the draws go to bins that miss the band, since one move can then help two bins.
  Bin partner() {
    return !missed_.empty() && random_.one_in(2) ? random_.pick(missed_) : random_.below(costs_.size());
  }
  /// Returns a random piece that started in the bin, or any piece if none did.
  Index native_of(Bin bin) {
    const Index count = first_piece_[bin + 1] - first_piece_[bin];
    return count > 0 ? first_piece_[bin] + random_.below(count) : random_.below(pieces_.size());
  }

  /// Returns the rise in cost that the next change may bring. Each further `temperature_` halves the chance.
  std::int64_t tolerance() {
    const std::uint64_t bits = random_.next();
    return temperature_ *
           (std::int64_t{256} * std::countl_zero(bits) + static_cast<std::int64_t>(bits & 255)) / 256;
  }

  /// Makes one or two shifts, unless a mask, a cap or a term refuses them.
  bool commit(std::span<const Shift> shifts) {
    std::array<Move, 2> moves{};
    for (std::size_t at = 0; at < shifts.size(); ++at) {
      moves[at] = {pieces_[shifts[at].piece].item, band_.bins.first + shifts[at].to};
      if (!placement_.permits(moves[at].item, moves[at].to)) return false;
    }
    search_.spend(5 * kWorkPerStep * std::ssize(shifts));
    const Placement::Mark mark = placement_.mark();
    const Cost before = placement_.cost();
    if (!placement_.move_together(std::span(moves).first(shifts.size())) ||
        !(placement_.cost() - before).keeps_rules()) {
      placement_.rollback(mark);
      return false;
    }
    for (const auto [piece, to] : shifts) {
      Piece& own = pieces_[piece];
      carry(piece, own.at, to);
      if (own.at == own.home) {
        own.slot = static_cast<Index>(away_.size());
        away_.push_back(piece);
      } else if (to == own.home) {
        pieces_[away_.back()].slot = own.slot;
        away_[own.slot] = away_.back();
        away_.pop_back();
      }
      own.at = to;
    }
    return true;
  }

  /// The best of the shifts that were tried, if it is within the tolerance.
  struct Choice {
    std::int64_t delta = 0;
    Shift shift;
  };
  /// `earlier` is the change in cost from a shift that goes with this one.
  void offer(Choice& choice, Index piece, Bin to, std::int64_t earlier = 0) const {
    if (pieces_[piece].at == to) return;
    const std::int64_t delta = earlier + leaving(piece) + arriving(piece, to);
    if (delta < choice.delta) choice = {delta, {piece, to}};
  }

  /// Gives each bin that misses the band one try at a new move. A bin that is far off gets more, for as long
  /// as they succeed and up to a share of the epoch.
  void add_moves(const Allowance& epoch) {
    const Work kept = epoch.left() / 2;
    std::vector<Bin> open = missed_;
    for (bool first = true; !open.empty() && (first || epoch.left() > kept); first = false)
      std::erase_if(open, [&](Bin bin) { return costs_[bin] == 0 || !add_move(bin); });
  }

  bool add_move(Bin bin) {
    constexpr int kOwnDraws = 8;
    constexpr int kPartnerDraws = 16;
    search_.spend(12 * kWorkPerStep);
    Index heaviest = kNoPiece;
    std::int64_t relief = 0;
    for (int draw = 0; draw < kOwnDraws; ++draw) {
      const Index piece = native_of(bin);
      const std::int64_t change = pieces_[piece].at == bin ? leaving(piece) : 0;
      if (change < relief) std::tie(heaviest, relief) = std::pair(piece, change);
    }
    Choice choice{.delta = tolerance()};
    for (int draw = 0; draw < kPartnerDraws; ++draw) {
      if (heaviest != kNoPiece) offer(choice, heaviest, partner());
      offer(choice, native_of(partner()), bin);
    }
    return choice.shift.piece != kNoPiece && commit({&choice.shift, 1});
  }

  /// Tries to take a move back or to send it elsewhere, alone or together with a shift that makes up for it.
  void vary(Index piece) {
    constexpr int kRedirections = 3;
    search_.spend(4 * kWorkPerStep);
    const Piece own = pieces_[piece];
    const std::int64_t lifted = leaving(piece);
    Choice alone{.delta = tolerance()};
    if (own.home != kNoBin) offer(alone, piece, own.home);
    for (int draw = 0; draw < kRedirections; ++draw) {
      const Bin to = partner();
      const std::int64_t delta = lifted + arriving(piece, to);
      if (to != own.at && delta < alone.delta) alone = {delta, {piece, to}};
    }

    const Index other = own.home == kNoBin || random_.one_in(2) ? random_.pick(away_) : kNoPiece;
    const Bin to = other == kNoPiece ? own.home : pieces_[other].at;
    Choice second{.delta = alone.delta};
    if (to != own.at && (other == kNoPiece || !are_twins(piece, other))) {
      const std::int64_t first = lifted + arriving(piece, to);
      carry(piece, own.at, to);
      if (other == kNoPiece) {
        offer_substitutes(second, piece, first);
      } else {
        offer(second, other, own.at, first);
      }
      carry(piece, to, own.at);
    }
    if (second.shift.piece != kNoPiece) {
      commit(std::array{Shift{piece, to}, second.shift});
    } else if (alone.shift.piece != kNoPiece) {
      commit({&alone.shift, 1});
    }
  }

  /// With the piece's load back at home, offers others that could leave there, or arrive where it was.
  void offer_substitutes(Choice& choice, Index piece, std::int64_t earlier) {
    const Piece& own = pieces_[piece];
    for (int draw = 0; draw < 4; ++draw) {
      const Index neighbour = native_of(own.home);
      if (!are_twins(piece, neighbour)) offer(choice, neighbour, draw == 0 ? partner() : own.at, earlier);
    }
    for (int draw = 0; draw < 2; ++draw) {
      const Index stranger = native_of(partner());
      if (stranger != piece) offer(choice, stranger, own.at, earlier);
    }
  }

  Search& search_;
  Placement& placement_;
  Random& random_;
  const Band& band_;
  std::size_t axes_;
  std::vector<int> shifts_;
  std::vector<Share> edges_;
  /// Holds the gauges by bin and then by axis, so that a trial reads little memory.
  std::vector<Gauge> gauges_;
  std::vector<std::int64_t> costs_;
  std::vector<Bin> missed_;
  /// Holds the pieces in the order of their homes, and where those of each bin begin.
  std::vector<Piece> pieces_;
  std::vector<Index> first_piece_;
  std::vector<Amount> demands_;
  std::vector<Index> away_;
  std::int64_t move_price_ = 0;
  std::int64_t temperature_ = 0;
};

}  // namespace

void anneal(Search& search, const Band& band, Work work) { Annealing(search, band).run(work); }

}  // namespace evenkeel::search
