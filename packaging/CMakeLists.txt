include(GNUInstallDirs)

# Packages put libraries there. Unlike a RUNPATH, an RPATH also serves the libraries' own needs.
set_target_properties(evenkeel PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/evenkeel")
target_link_options(evenkeel PRIVATE LINKER:--disable-new-dtags LINKER:-z,relro,-z,now)
install(TARGETS evenkeel)
install(PROGRAMS ${PROJECT_BINARY_DIR}/kubectl-evenkeel TYPE BIN)

# Installs what the program prints for these arguments.
function(install_output path)
  get_filename_component(name ${path} NAME)
  get_filename_component(folder ${path} DIRECTORY)
  set(made ${CMAKE_CURRENT_BINARY_DIR}/${name})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:evenkeel>\" ${ARGN} OUTPUT_FILE \"${made}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${made} DESTINATION ${folder})
endfunction()

install_output(${CMAKE_INSTALL_MANDIR}/man1/evenkeel.1 "reference man")
install_output(${CMAKE_INSTALL_DATADIR}/bash-completion/completions/evenkeel "completion bash")
install_output(${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions/_evenkeel "completion zsh")
install_output(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/evenkeel.fish "completion fish")

# The prefix is known only when installing.
set(service ${CMAKE_CURRENT_BINARY_DIR}/evenkeel.service)
install(CODE "configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/evenkeel.service.in\" \"${service}\" @ONLY)")
install(FILES ${service} DESTINATION lib/systemd/system)

install(FILES ../README.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs ../examples ../deploy TYPE DOC)
