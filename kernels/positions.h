// How the ranking stores a gene's position. With a PACK of 2, positions fit 16 bits.

#if PACK == 1
typedef uint Position;
#else
typedef ushort Position;
#endif

// The room for one permutation's weights, and for its positions: by gene, then padding, and then
// any mirrored ones by gene. Each is a multiple of PADDING.
#define ROOM_FOR(genes) (((genes) + 2 * PADDING - 1) / PADDING * PADDING)
#define POSITIONS(genes) ROOM_FOR((genes) << MIRRORED)
