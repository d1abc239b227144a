#!/usr/bin/env bash
# Installs what is missing, and says what: system packages with apt, Python packages into $VENV.
# Usage: scripts/setup.sh GROUP...    The groups are the cases below.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=${VENV:-build/venv}

system=()
python=()
optional=()
wants_mysql=false
wants_node=false
for group in "$@"; do
  case $group in
    build)
      system+=(g++ make cmake ninja-build ccache mold pkg-config libboost-dev libcli11-dev libedit-dev
        libfast-float-dev libfmt-dev libgtest-dev libhwy-dev libisal-dev liblz4-dev libpcre2-dev
        libexpat1-dev libmd-dev libtomlplusplus-dev libzstd-dev nlohmann-json3-dev
        libcurl4-openssl-dev libicu-dev libuchardet-dev libpugixml-dev libzip-dev libcpp-httplib-dev
        libmariadb-dev libpq-dev libsqlite3-dev unixodbc-dev)
      python+=(pyarrow==27.0.0)  # For its Arrow C++, which Debian lacks.
      ;;
    clang) system+=(clang-19 clang-format-19 clang-tidy-19 libclang-rt-19-dev llvm-19) ;;
    test)
      system+=(time)
      python+=(duckdb==2.0.1 openpyxl==3.1.5 polars==2.2.0 pytest==9.2.0 tpchgen-cli==4.0.0)
      ;;
    python)
      system+=(python3-dev)
      python+=(ipython==9.19.1 nanobind==3.1.0 pandas==3.1.2)
      ;;
    spark)
      command -v java >/dev/null || system+=(default-jre-headless)
      python+=(pyspark==4.3.0)
      ;;
    wheel) python+=(auditwheel==6.8.2 build==1.6.1 patchelf==0.19.3.0 scikit-build-core==1.2.1) ;;
    # MariaDB's core packages start no service.
    servers) system+=(mariadb-server-core mariadb-client-core postgresql odbc-postgresql openssl) ;;
    java) command -v javac >/dev/null && command -v mvn >/dev/null || system+=(default-jdk-headless maven) ;;
    dist) system+=(dpkg-dev file man-db) ;;
    mysql) wants_mysql=true ;;
    node) wants_node=true ;;
    browser) command -v "${CHROMIUM:-chromium}" >/dev/null || system+=(chromium) ;;
    bench)
      python+=(matplotlib==3.11.2)
      optional+=(tableauhyperapi==0.0.26963)
      ;;
    lint) python+=(mypy==2.5.0 ruff==0.17.8) ;;
    *)
      echo "$0: there is no group named $group." >&2
      exit 2
      ;;
  esac
done

install_system() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt. Make sure that it has the equivalents of: $*"
    return
  fi
  local missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with apt: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_python() {
  local missing=()
  for pin in "$@"; do
    # Looking for its folder is far quicker than asking pip.
    local name=${pin%==*}
    compgen -G "$venv/lib/*/site-packages/${name//-/_}-${pin#*==}.dist-info" >/dev/null || missing+=("$pin")
  done
  ((${#missing[@]})) || return 0
  echo "Installing into $venv: ${missing[*]}"
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "${missing[@]}"
}

# Debian has no MySQL, so it comes from conda-forge.
install_mysql() {
  local prefix=${MYSQL_PREFIX:-build/mysql}
  [[ ! -x $prefix/bin/mysqld ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "Going on without MySQL, which needs micromamba."
    return
  fi
  echo "Installing into $prefix: MySQL 8"
  micromamba create --yes --quiet --prefix "$(realpath -m "$prefix")" --channel conda-forge 'mysql-server=8.*'
}

# Debian 12's Node.js is too old for Vite, so one that is missing comes from conda-forge.
install_node() {
  local is_recent='const [a, b] = process.versions.node.split(".").map(Number); process.exit(+(a * 100 + b < 2019))'
  ! PATH="$PWD/build/node/bin:$PATH" node -e "$is_recent" 2>/dev/null || return 0
  if ! command -v micromamba >/dev/null; then
    echo "The workbench's page needs Node.js 20.19 or later, with npm. Install that, or micromamba." >&2
    exit 1
  fi
  echo "Installing into build/node: Node.js 22"
  micromamba create --yes --quiet --prefix "$PWD/build/node" --channel conda-forge 'nodejs=22.*'
}

((${#python[@]} + ${#optional[@]} == 0)) || system+=(python3-venv)
install_system "${system[@]}"
install_python "${python[@]}"
! $wants_mysql || install_mysql
! $wants_node || install_node
install_python "${optional[@]}" || echo "Going on without ${optional[*]}, which does not install here."
