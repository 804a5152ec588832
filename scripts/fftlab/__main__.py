from fftlab.cli import main

main()
