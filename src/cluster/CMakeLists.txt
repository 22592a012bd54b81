permsea_module(cluster MPI::MPI_CXX permsea_analysis permsea_engine)
