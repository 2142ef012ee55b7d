# shellcheck shell=sh disable=SC2154 # tools/check-container sets root, name and work, and then reads this.
# Builds the image, and defines start, inside and stop, for a machine where no Docker engine runs.
"$root/tools/setup" commands buildah mmdebstrap
server=
trap '[ -z "$server" ] || kill -9 "$server"; ip netns delete "$name"; rm -rf "$work"' EXIT
ip netns add "$name"
ip -n "$name" link set lo up

images() {
    buildah --root "$work/images" --runroot "$work/run" --storage-driver vfs "$@"
}

# It trusts whichever authorities this machine adds, or it could not reach packages behind a proxy.
make_base() {
    mmdebstrap --quiet --variant=minbase --include=ca-certificates \
        --customize-hook='sync-in /usr/local/share/ca-certificates /usr/local/share/ca-certificates' \
        --chrooted-customize-hook=update-ca-certificates bookworm "$work/base.tar"
    images add --quiet "$(images from --name base scratch)" "$work/base.tar" /
    images commit --quiet --rm base localhost/base
}

[ $# -gt 0 ] || make_base
images bud --isolation chroot --format docker --build-arg "BASE=${1:-localhost/base}" -t "$name" "$root"
files=$(images mount "$(images from "$name")")
for folder in dev proc; do mkdir -p "$files/$folder"; done
rm -f "$files/dev/urandom"
mknod -m 666 "$files/dev/urandom" c 1 9

setting() {
    images inspect --type image --format "$1" "$name"
}

user=$(setting '{{.Docker.Config.User}}')
variables=$(setting '{{range .Docker.Config.Env}}{{.}} {{end}}')
command=$(setting '{{range .Docker.Config.Entrypoint}}{{.}} {{end}}{{range .Docker.Config.Cmd}}{{.}} {{end}}')
[ "$(setting '{{.Docker.Config.Healthcheck.Test}}')" = '[CMD epicycle health]' ]

# shellcheck disable=SC2086 # The settings are meant to split into words.
inside() {
    ip netns exec "$name" env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin $variables chroot --userspec "$user:$user" "$files" "$@"
}

# The server is process 1 of its own namespace, as it is under Docker.
# shellcheck disable=SC2086
start() {
    ip netns exec "$name" unshare --pid --kill-child env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin $variables \
        chroot --userspec "$user:$user" "$files" $command >"$work/log" 2>&1 &
    server=$!
}

stop() {
    pkill -TERM -P "$server"
    wait "$server"
    server=
}
