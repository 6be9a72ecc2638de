name: cityvec-peers
channels: [conda-forge]
dependencies: [python=3.12, pytorch-cpu, transformers, timm, pillow, scikit-learn, pandas, geopandas, pyarrow, openpyxl]
