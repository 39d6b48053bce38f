find_package(ZLIB REQUIRED)

add_executable(kmers kmers/counter.c kmers/fasta.c kmers/main.c)
target_link_libraries(kmers PRIVATE roost::roost ZLIB::ZLIB)

add_executable(quickstart quickstart.c)
target_link_libraries(quickstart PRIVATE roost::roost)
