# The main process of a container: sh -c "$(cat keeper.sh)" SECONDS
#
# It ends when its time is up or its stdin closes. The agent holds that open, so the container goes with the
# agent, even after kill -9. For each line it reads, it says which cap the kernel has had to enforce:
# M (memory), P (processes) or "-". That takes no fork, so it works while a command sits at the process cap.

# Whether a counter is above zero in either of two cgroup files (v2, v1).
counted() {
    for file in "$2" "$3"; do
        [ -r "/sys/fs/cgroup/$file" ] || continue
        while read -r key value; do
            [ "$key" = "$1" ] && [ "$value" != 0 ] && return 0
        done <"/sys/fs/cgroup/$file"
    done
    return 1
}

exec 3<&0
{
    while read -r _ <&3; do
        if counted oom_kill memory.events memory/memory.oom_control; then
            printf M
        elif counted max pids.events pids/pids.events; then
            printf P
        else
            printf %s -
        fi
    done
    kill $$
} &
exec sleep "$0"
