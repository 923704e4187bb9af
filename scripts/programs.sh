# shellcheck shell=bash
# Finds the programs that we need, and installs those that are missing through apt or Homebrew.

find_python() {
    local candidate
    for candidate in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    return 1
}

# Homebrew's Chrome puts no command on the PATH.
find_browser() {
    local candidate
    for candidate in chromium google-chrome \
        {,"${HOME:-}"}"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
        command -v "$candidate" && return
    done
    return 1
}

# Every JVM takes options from these, and a bad one would make a sound Java look broken.
JAVA_OPTION_VARIABLES=(JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS)

without_java_options() (
    unset "${JAVA_OPTION_VARIABLES[@]}"
    "$@"
)

refuse() {
    echo "curvecall: $1"
    exit 2
}

# Stops at the faults that installing a JDK would not mend. Takes java or jdk.
check_java() {
    local java=${JAVA_HOME:+$JAVA_HOME/bin/}java banner version
    local remedy="point it at a JDK 17 or later, or unset it"
    if [ -n "${JAVA_HOME:-}" ]; then
        [ -d "$JAVA_HOME" ] || refuse "JAVA_HOME is $JAVA_HOME, which is not a folder: $remedy"
        [ -x "$java" ] || refuse "JAVA_HOME is $JAVA_HOME, which has no bin/java: $remedy"
    fi
    banner=$(without_java_options "$java" -version 2>&1) || true
    # Up to Java 8, a version starts with "1.".
    if [[ $banner =~ version\ \"(1\.)?([0-9]+) ]] && version=${BASH_REMATCH[2]} && ((version < 17)); then
        refuse "needs Java 17 or later, but $(command -v "$java") is Java $version: set JAVA_HOME to a newer JDK"
    fi
    if [ -n "${JAVA_HOME:-}" ] && ! has_program "$1"; then
        refuse "JAVA_HOME is $JAVA_HOME, which has no working bin/javac to build with: $remedy"
    fi
}

# Maven keeps the user's options, as they may name a proxy, so they must let Java start.
check_java_options() {
    local name given=""
    for name in "${JAVA_OPTION_VARIABLES[@]}"; do
        [ -z "${!name:-}" ] || given+="${given:+ and }$name"
    done
    # The values are not shown, as they may hold a password.
    [ -z "$given" ] || "${JAVA_HOME:+$JAVA_HOME/bin/}java" -version >/dev/null 2>&1 ||
        refuse "Java does not start with the options in $given: \`java -version\` says why"
}

has_program() {
    local jdk_bin=${JAVA_HOME:+$JAVA_HOME/bin/}
    case $1 in
        python) find_python ;;
        venv) "$(find_python)" -c 'import ensurepip, venv' ;;
        java) command -v "${jdk_bin}java" ;;
        jdk) without_java_options "${jdk_bin}javac" -J-XX:TieredStopAtLevel=1 --release 17 -version ;;
        maven) command -v mvn ;;
        browser) find_browser ;;
        firefox) command -v firefox-esr || command -v firefox || [ -d /Applications/Firefox.app ] ;;
        cjk-font) ! command -v apt-get || fc-list :lang=ja | grep -q . ;;
        ffmpeg) command -v ffmpeg && command -v ffprobe ;;
        gstreamer) gst-inspect-1.0 --exists rtpjpegdepay && gst-inspect-1.0 --exists videotestsrc ;;
        gstreamer-srtp) gst-inspect-1.0 --exists srtpdec ;;
        pari) echo 'ellmodulareqn(211); print("found")' | gp --quiet --fast | grep -qx found ;;
        iproute) [ "$(uname)" != Linux ] || PATH=$PATH:/usr/sbin:/sbin command -v tc ;;
        unshare) [ "$(uname)" != Linux ] || command -v unshare ;;
        iptables) [ "$(uname)" != Linux ] || PATH=$PATH:/usr/sbin:/sbin command -v iptables ;;
        valgrind) [ "$(uname)" != Linux ] || command -v valgrind ;;
        libcrypto) echo '#include <openssl/ec.h>' | cc -E - ;;
        baresip) ! command -v apt-get || command -v baresip ;;
        voices) ! command -v apt-get || [ -d /usr/share/codec2/raw ] ;; # people speaking
        arm64) [ "$(uname)" != Linux ] || { command -v qemu-aarch64 && command -v aarch64-linux-gnu-gcc; } ;;
        clang-tidy) PATH=$PATH:$(brew --prefix llvm)/bin command -v clang-tidy ;;
        webassembly) PATH=$(brew --prefix llvm)/bin:$PATH clang --target=wasm32 -nostdlib -Wl,--no-entry -x c /dev/null -o - ;;
        wabt) [ "$(uname)" != Linux ] || command -v wasm2c ;;
        node) command -v node && command -v npm ;;
        *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

packages_for() {
    case $1:$2 in
        apt:python) echo python3 ;;
        apt:venv) echo python3-venv ;;
        apt:java | apt:jdk) echo default-jdk-headless ;;
        apt:gstreamer) echo gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good ;;
        apt:gstreamer-srtp) echo gstreamer1.0-tools gstreamer1.0-plugins-bad ;;
        brew:gstreamer-srtp) echo gstreamer ;;
        apt:cc) echo gcc libc6-dev ;;
        apt:c++) echo g++ ;;
        apt:libcrypto) echo libssl-dev ;;
        brew:libcrypto) echo openssl ;;
        apt:baresip) echo baresip-core ;;
        apt:voices) echo codec2-examples ;;
        apt:arm64) echo qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross ;;
        brew:clang-tidy) echo llvm ;;
        apt:webassembly) echo clang lld ;;
        brew:webassembly) echo llvm lld ;;
        apt:node) echo nodejs npm ;;
        apt:iproute) echo iproute2 ;;
        apt:unshare) echo util-linux ;;
        apt:ping) echo iputils-ping ;;
        apt:pgrep) echo procps ;;
        apt:pdftotext) echo poppler-utils ;;
        brew:pdftotext) echo poppler ;;
        apt:pari) echo pari-gp pari-seadata ;;
        brew:pari) echo pari pari-seadata ;;
        brew:venv) echo python ;;
        brew:java | brew:jdk) echo --cask temurin ;;
        apt:browser) echo chromium ;;
        brew:browser) echo --cask google-chrome ;; # Homebrew has disabled its chromium cask
        apt:firefox) echo firefox-esr ;;
        brew:firefox) echo --cask firefox ;;
        apt:cjk-font) echo fontconfig fonts-droid-fallback ;;
        brew:tshark) echo wireshark ;;
        *) echo "$2" ;;
    esac
}

# Prints the shell command that installs the programs.
install_command() {
    local program sudo="" command=""
    if command -v apt-get >/dev/null; then
        [ "$(id -u)" = 0 ] || sudo="sudo "
        command="${sudo}apt-get update && ${sudo}env DEBIAN_FRONTEND=noninteractive"
        command+=" apt-get install -y --no-install-recommends"
        for program; do command+=" $(packages_for apt "$program")"; done
    elif command -v brew >/dev/null; then
        for program; do command+="${command:+ && }brew install $(packages_for brew "$program")"; done
    fi
    echo "$command"
}

may_install() {
    local answer
    [ "$(id -u)" != 0 ] || return 0
    [ -t 0 ] || return 1
    read -r -p "curvecall: run \`$1\`? [y/N] " answer && [[ $answer == [yY]* ]]
}

missing_programs() {
    local program
    for program; do has_program "$program" || printf '%s ' "$program"; done
}

require_programs() {
    local program missing command
    for program; do
        case $program in java | jdk) check_java "$program" ;; esac
    done
    missing=$(missing_programs "$@")
    [ -n "$missing" ] || return 0
    # shellcheck disable=SC2086  # a list of words
    command=$(install_command $missing)
    if [ -z "$command" ]; then
        echo "curvecall: please install: $missing(Java 17 and Python 3.11, or later)"
        exit 2
    fi
    echo "curvecall: missing: $missing"
    if ! may_install "$command" || ! bash -c "$command" </dev/null; then
        echo "curvecall: to install, run: $command"
        exit 2
    fi
    hash -r
    missing=$(missing_programs "$@")
    if [ -n "$missing" ]; then
        echo "curvecall: still missing: $missing(we need Java 17 and Python 3.11, or later; check JAVA_HOME)"
        exit 2
    fi
}
