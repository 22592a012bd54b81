# Paths start from the folder in which Snakemake runs. These are the example's.
counts: inputs/counts.csv
samples: inputs/samples.csv
sets: # one file for each collection
  - inputs/sets.gmt
chip: # a map from the counts' identifiers to the sets' genes, if they differ

# Each study gets a folder in results/. Without contrasts, the design's last term is tested.
studies:
  treatment:
    design: "~ donor + condition"
    contrasts: ["condition:treated:control"]

permutations: 20000
adjust: pooled # or collection
figures: [dot, bar, ridge, curves, network]
formats: [pdf, png]
