# CMake builds the library and these sources together. R's Makeconf names the compilers.
all:
	CC="$(CC)" CXX="$(CXX20)" sh ../tools/build.sh

clean:
	rm -f permsea.so libpermsea_painter.so
