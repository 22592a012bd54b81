// How the ranking stores a gene's position. With a PACK of 2, positions fit 16 bits.

#if PACK == 1
typedef uint Position;
#else
typedef ushort Position;
#endif

// The positions of one permutation: by gene, then padding, and then any mirrored ones by gene.
#define POSITIONS(genes) (((genes) << MIRRORED) + PADDING)
