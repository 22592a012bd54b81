permsea_module(cluster MPI::MPI_CXX permsea_engine)
